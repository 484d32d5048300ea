"""Argo CD Applications and Flux HelmReleases that name a chart in the same repository."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from reslint.manifest.cursors import Cursor, root_cursors
from reslint.manifest.nodes import Mapping, NodePath
from reslint.render.errors import BY_HAND, RenderError
from reslint.render.excerpt import Excerpt
from reslint.render.helm.layers import Layer, file_layer
from reslint.span import Text
from reslint.workspace.repository import Repository, folder_of, join

_GROUPS = {"Application": "argoproj.io/", "HelmRelease": "helm.toolkit.fluxcd.io/"}


class Request(NamedTuple):
    """An object's request for a release of a chart."""

    chart: str
    file: str
    name: str
    namespace: str | None
    layers: tuple[Layer, ...]
    assumes: tuple[str, ...] = ()
    obstacle: RenderError | None = None
    # Overlays patch its values, so it is like a chart's defaults.
    is_base: bool = False


def _objects(repository: Repository, path: str, *kinds: str) -> Iterator[tuple[Mapping, Cursor]]:
    for root in root_cursors(repository.text_or_empty(path), path):
        node = root.node
        kind = node.text("kind") if isinstance(node, Mapping) else ""
        if isinstance(node, Mapping) and kind in kinds and node.text("apiVersion").startswith(_GROUPS.get(kind, "")):
            yield node, root


def find_requests(repository: Repository, charts: Collection[str], among: list[str]) -> list[Request]:
    files = repository.mentioning(_GROUPS.values(), among)
    texts = {path: repository.text_or_empty(path) for path in files}
    requests: list[Request] = []
    for path in (path for path, text in texts.items() if any(chart in text for chart in charts)):
        for node, root in _objects(repository, path, *_GROUPS):
            if node.text("kind") == "Application":
                requests += _application(repository, node, Excerpt(path, root.document.line), charts)
            elif request := _helm_release(repository, node, Excerpt(path, root.document.line), charts):
                requests += _with_patches(repository, request, node.mapping("metadata").text("name"), texts)
    return requests


def _file_layers(
    repository: Repository, files: list[tuple[str, Text]], *, may_lack: bool
) -> tuple[list[Layer], RenderError | None]:
    layers = []
    for path, (written, span) in files:
        is_foreign = "://" in written or "\0" in path or repository.leaves(path)
        if not is_foreign and repository.exists(path):
            layers.append(file_layer(path))
        elif is_foreign or not may_lack:
            cause = f"this release was not rendered: {written} is not in the repository"
            return layers, RenderError(span, cause, BY_HAND)
    return layers, None


def _application(repository: Repository, node: Mapping, here: Excerpt, charts: Collection[str]) -> Iterator[Request]:
    spec = node.mapping("spec")
    sources: list[tuple[NodePath, object]] = [
        (("sources", index), item) for index, item in enumerate(spec.items("sources"))
    ]
    for path, source in sources or [(("source",), spec.mapping("source"))]:
        if not isinstance(source, Mapping) or not source.text("path") or join(".", source.text("path")) not in charts:
            continue
        chart, helm = join(".", source.text("path")), source.mapping("helm")
        files = [
            # `/` is the repository's root, and so is `$ref/`, if the other source is this repository too.
            (join(".", text.value.partition("/")[2]) if text.value[:1] in "/$" else join(chart, text.value), text)
            for text in helm.texts("valueFiles")
        ]
        layers, obstacle = _file_layers(repository, files, may_lack=helm.is_true("ignoreMissingValueFiles"))
        inline = next((key for key in ("valuesObject", "values") if helm.get(key)), None)
        for key in filter(None, (inline, "parameters" if helm.get("parameters") else None)):
            layers.append(Layer(here.below("spec", *path, "helm", key), is_parameters=key == "parameters"))
        name = helm.text("releaseName") or node.mapping("metadata").text("name")
        yield Request(
            chart, here.file, name, spec.mapping("destination").text("namespace") or None, tuple(layers), (), obstacle
        )


def _helm_release(repository: Repository, node: Mapping, here: Excerpt, charts: Collection[str]) -> Request | None:
    spec, metadata = node.mapping("spec"), node.mapping("metadata")
    source = spec.mapping("chart", "spec")
    chart = join(".", source.text("chart"))
    if not source.text("chart") or chart not in charts or source.mapping("sourceRef").text("kind") == "HelmRepository":
        return None
    files = [(join(".", text.value), text) for text in source.texts("valuesFiles")]
    layers, obstacle = _file_layers(repository, files, may_lack=source.is_true("ignoreMissingValuesFiles"))
    assumes = []
    for reference in spec.mappings("valuesFrom"):
        if layer := _config_map_values(repository, reference, folder_of(here.file)):
            layers.append(layer)
        elif "resources" in (reference.text("targetPath") or "resources"):
            assumes.append(f"the values in {reference.text('kind')} {reference.text('name')} change nothing here")
    if spec.get("postRenderers"):
        assumes.append("its post-renderers change nothing here")
    layers.append(Layer(here.below("spec", "values")))
    name, namespace = spec.text("releaseName") or metadata.text("name"), spec.text("targetNamespace")
    return Request(
        chart, here.file, name, namespace or metadata.text("namespace") or None, tuple(layers), tuple(assumes), obstacle
    )


def _config_map_values(repository: Repository, reference: Mapping, folder: str) -> Layer | None:
    """The values of a ConfigMap that is written out, once, in the same folder."""
    if reference.text("kind") != "ConfigMap" or reference.text("targetPath"):
        return None
    name, key = reference.text("name"), reference.text("valuesKey") or "values.yaml"
    found = [
        Layer(Excerpt(path, root.document.line, ("data", key)))
        for path in repository.mentioning([name], [path for path in repository.manifests if folder_of(path) == folder])
        for node, root in _objects(repository, path, "ConfigMap")
        if node.mapping("metadata").text("name") == name and node.mapping("data").get(key)
    ]
    return found[0] if len(found) == 1 else None


def _with_patches(repository: Repository, request: Request, name: str, texts: dict[str, str]) -> list[Request]:
    """A HelmRelease of the same name that names no chart is an overlay's patch: a further layer of values."""
    patched = [
        request._replace(
            file=path, layers=(*request.layers, Layer(Excerpt(path, root.document.line, ("spec", "values"))))
        )
        for path, text in texts.items()
        if name in text
        for node, root in _objects(repository, path, "HelmRelease")
        if node.mapping("metadata").text("name") == name
        and node.mapping("spec").get("values")
        and not node.mapping("spec", "chart", "spec").get("chart")
        and not node.mapping("spec").get("chartRef")
    ]
    return [request._replace(is_base=bool(patched)), *patched]
