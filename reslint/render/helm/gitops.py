"""Argo CD Applications that name a chart in the same repository."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from reslint.manifest.cursors import Cursor, root_cursors
from reslint.manifest.nodes import Mapping, NodePath
from reslint.render.errors import BY_HAND, RenderError
from reslint.render.excerpt import Excerpt
from reslint.render.helm.layers import Layer, file_layer
from reslint.span import Text
from reslint.workspace.repository import Repository, join

_GROUPS = {"Application": "argoproj.io/"}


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
            requests += _application(repository, node, Excerpt(path, root.document.line), charts)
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
