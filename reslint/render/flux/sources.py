"""From a reference to one of Flux's sources to a folder or a chart that can be read. Raises `RenderError`."""

from typing import NamedTuple

from reslint.manifest.nodes import EMPTY, Mapping
from reslint.render.declarations import Declaration, Lookup
from reslint.render.errors import BY_HAND, RenderError
from reslint.render.flux.artifacts import original_of
from reslint.render.sources import git_folder, lookalike, own_folder, remote_chart
from reslint.render.store.lookup import Store
from reslint.render.tools import shortened
from reslint.workspace.paths import join

# `flux bootstrap` gives this name to the source that is the repository itself.
_OWN_SOURCE = "flux-system"


class Located(NamedTuple):
    folder: str
    # The folder that the paths in `valuesFiles` start from.
    root: str
    # The objects that say where it is.
    uses: tuple[Declaration, ...] = ()
    assumes: tuple[str, ...] = ()
    # For a chart: the part of a HelmRelease or of a HelmChart that has `valuesFiles`.
    template: Mapping | None = None


def referred(reference: Mapping, owner: Declaration, lookup: Lookup, kind: str = "") -> Declaration | None:
    namespace = reference.text("namespace") or owner.namespace
    return lookup.find(reference.text("kind") or kind, reference.text("name"), namespace)


def source_folder(reference: Mapping, path: str, owner: Declaration, lookup: Lookup) -> Located:
    """A path in a GitRepository, an OCIRepository, a Bucket or an ExternalArtifact."""
    path = join(".", path.lstrip("/"))
    if reference.text("kind") == "ExternalArtifact":
        return _in_artifact(reference, path, owner, lookup)
    if reference.text("name") == _OWN_SOURCE:
        source, folder = None, _own_folder(path, owner, lookup)
    else:
        source = referred(reference, owner, lookup)
        folder = _folder_in(source, path, owner, lookup)
    if folder is None:
        raise _elsewhere(reference, owner, is_declared=source is not None)
    root = folder if path == "." else join(folder, *[".."] * len(path.split("/")))
    return Located(folder, root, (source,) if source else ())


def _own_folder(path: str, owner: Declaration, lookup: Lookup) -> str | None:
    try:
        return own_folder(lookup.bench, path, owner.file, owner.span)
    except RenderError as error:
        if owner.render and owner.render.spec.declared_at:
            raise
        # Nothing here applies the object. It may be an example, or be meant for another repository.
        raise RenderError(error.span, error.cause, error.remedy, "elsewhere") from None


def _folder_in(source: Declaration | None, path: str, owner: Declaration, lookup: Lookup) -> str | None:
    bench, spec = lookup.bench, source.node.mapping("spec") if source else EMPTY
    if source and source.kind == "GitRepository":
        ref = spec.mapping("ref")
        key = next(filter(ref.text, ("commit", "name", "semver", "tag", "branch")), "")
        return git_folder(
            bench, spec.text("url"), ref.text(key), path, owner.file, owner.span, is_tag_range=key == "semver"
        )
    mirror = bench.shared(Store).mirrored(_address(spec), path) if source else None
    return mirror.path if mirror else lookalike(bench.repository, path, owner.file)


def _in_artifact(reference: Mapping, path: str, owner: Declaration, lookup: Lookup) -> Located:
    original = original_of(reference.text("name"), reference.text("namespace") or owner.namespace, path, lookup)
    if original is None or original.source.text("kind") == "ExternalArtifact":
        cause = f"this {owner.kind} was not rendered: its ExternalArtifact is not a plain copy of a folder"
        raise RenderError(owner.span, cause, BY_HAND, "elsewhere")
    located = source_folder(original.source, original.path, owner, lookup)
    return located._replace(uses=(original.generator, *located.uses))


def release_chart(release: Declaration, lookup: Lookup) -> Located:
    spec = release.node.mapping("spec")
    if not spec.get("chartRef"):
        return _templated_chart(spec.mapping("chart", "spec"), release, lookup)
    if spec.mapping("chartRef").text("kind") == "ExternalArtifact":
        return _in_artifact(spec.mapping("chartRef"), ".", release, lookup)
    source = referred(spec.mapping("chartRef"), release, lookup)
    if source is None or source.kind not in ("HelmChart", "OCIRepository"):
        raise _elsewhere(spec.mapping("chartRef"), release, is_declared=source is not None)
    if source.kind == "HelmChart":
        # Its source is in its own namespace, and what is not here is still reported at the release.
        located = _templated_chart(source.node.mapping("spec"), release._replace(namespace=source.namespace), lookup)
        return located._replace(uses=(source, *located.uses))
    url, _, name = source.node.mapping("spec").text("url").rstrip("/").rpartition("/")
    ref = source.node.mapping("spec", "ref")
    version = ref.text("digest") or ref.text("semver") or ref.text("tag").partition("@")[0].replace("latest", "")
    found = remote_chart(lookup.bench, url, name, version, release.span)
    return Located(found.path, found.path, (source,), found.assumes)


def _templated_chart(template: Mapping, release: Declaration, lookup: Lookup) -> Located:
    reference, chart = template.mapping("sourceRef"), template.text("chart")
    if reference.text("kind") != "HelmRepository":
        return source_folder(reference, chart, release, lookup)._replace(template=template)
    source = referred(reference, release, lookup)
    if source is None:
        raise _elsewhere(reference, release, is_declared=False)
    url = source.node.mapping("spec").text("url")
    found = remote_chart(lookup.bench, url, chart, template.text("version"), release.span)
    return Located(found.path, found.path, (source,), found.assumes, template)


def _address(source: Mapping) -> str:
    return source.text("url") or f"{source.text('endpoint')}/{source.text('bucketName')}"


def _elsewhere(reference: Mapping, owner: Declaration, *, is_declared: bool) -> RenderError:
    source = shortened(f"{reference.text('kind')} {reference.text('name')}") or "source"
    start = f"this {owner.kind} was not rendered: its {source}"
    if is_declared:
        return RenderError(owner.span, f"{start} cannot be fetched", "name a copy under `mirrors`", "elsewhere")
    remedy = "add that object to the repository, so that reslint knows the address"
    return RenderError(owner.span, f"{start} is not in the repository", remedy, "elsewhere")
