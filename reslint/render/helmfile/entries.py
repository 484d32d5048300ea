"""The Helmfiles that no other takes in, and what is rendered for each: its environments, or nothing."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from reslint.manifest.records import Mode
from reslint.render.errors import RenderError
from reslint.render.helmfile.outline import Outline, WrittenRelease, outline_of
from reslint.render.helmfile.state import DEFAULT, StateRecipe
from reslint.render.helmfile_names import FOLDER
from reslint.render.renderer import Renderer, Tracer, Workbench
from reslint.render.sources import FETCH
from reslint.render.spec import Spec
from reslint.render.store.remote import without_secrets
from reslint.render.unrenderable import Unrenderable
from reslint.span import RenderedPath, Span
from reslint.workspace.paths import folder_of, name_of

_ALLOW = "pass --allow-helmfile if you trust the repository: a Helmfile can run programs"


def helmfile_specs(bench: Workbench, helmfiles: Sequence[str]) -> Iterator[Spec]:
    candidates = dict.fromkeys(folder_of(path) if name_of(folder_of(path)) == FOLDER else path for path in helmfiles)
    entries = _outermost({entry: outline_of(bench, entry) for entry in candidates})
    for entry, outline in entries.items():
        if not bench.settings.allow_helmfile:
            yield from _not_run(entry, outline)
            continue
        for name in outline.environments or [DEFAULT]:
            spec = state_spec(bench, entry, name)
            # Helmfiles that both have a `prod` mean the same by it. That they both name no environment says nothing.
            yield spec._replace(environment=_title(entry)) if name == DEFAULT and len(entries) > 1 else spec
            yield from _not_fetched(spec, outline)


def _outermost(outlines: dict[str, Outline]) -> dict[str, Outline]:
    """Of Helmfiles that take each other in, the first stays."""
    kept: dict[str, Outline] = {}
    taken: set[str] = set()
    for entry, outline in sorted(outlines.items(), key=lambda pair: -len(pair[1].files)):
        if not taken.issuperset(outline.files):
            kept[entry] = outline
            taken.update(outline.files)
    return dict(sorted(kept.items()))


def _title(entry: str) -> str:
    is_usual_name = name_of(entry).removesuffix(".gotmpl") in ("helmfile.yaml", "helmfile.yml", FOLDER)
    return folder_of(entry) if is_usual_name and "/" in entry else entry


def state_spec(bench: Workbench, entry: str, environment: str) -> Spec:
    first = next(iter(outline_of(bench, entry).files))
    recipe = StateRecipe(entry, environment)
    return Spec(entry, first, entry, recipe, "helmfile", environment=environment, declared_at=Span(first))


def _not_fetched(state: Spec, outline: Outline) -> Iterator[Spec]:
    """Helmfile runs without these files, and each may have had releases of its own."""
    for (address, span), path in outline.remote.items():
        if path is None:
            shown = without_secrets(address)
            error = RenderError(span, f"this was not rendered: {shown} is not here", FETCH, "not-fetched")
            yield state._replace(name=shown, entry=span.path, recipe=Unrenderable(error), declared_at=span)


def _not_run(entry: str, outline: Outline) -> Iterator[Spec]:
    releases = [release for release in outline.releases if not release.is_switched_off]
    first = next(iter(outline.files))
    # Where no release can be made out, the Helmfile itself stands for them.
    if not outline.releases:
        releases = [WrittenRelease("", "", Span(first), (), is_switched_off=False)]
    shared = (*outline.files, *outline.values_files)
    for release in releases:
        title = "/".join(filter(None, (release.namespace, release.name)))
        what = "this release was not rendered: its Helmfile" if title else "this Helmfile"
        error = RenderError(release.span, f"{what} was not run", _ALLOW, "not-allowed")
        yield Spec(
            f"{entry}:Release {title}" if title else entry,
            release.span.path,
            f"{entry}:{release.span.line}",
            _NotRun(error, release.values, shared),
            "helmfile",
            namespace=release.namespace if release.namespace and "{{" not in release.namespace else None,
            declared_at=release.span,
        )


class _NotRun(NamedTuple):
    error: RenderError
    values: tuple[str, ...]
    # The Helmfiles, and the values of their environments.
    shared: tuple[str, ...]

    def prepare(self, bench: Workbench, path: RenderedPath) -> Renderer:
        return _NotRunRenderer(self, bench, path)


class _NotRunRenderer(Renderer):
    """Its files are checked as they are written."""

    def __init__(self, recipe: _NotRun, bench: Workbench, path: RenderedPath) -> None:
        super().__init__(bench, path)
        self._recipe = recipe

    @property
    def inputs(self) -> Collection[str]:
        return dict.fromkeys((*self._recipe.values, *self._recipe.shared))

    @property
    def applied_files(self) -> Collection[str]:
        return self.inputs

    def written_files(self, *, failed: bool) -> Iterable[tuple[str, Mode]]:
        return ((path, "values") for path in self.inputs if not self.bench.repository.is_mounted(path))

    def rerun(self, edited: Mapping[str, str]) -> str:
        raise self._recipe.error

    def tracer(self) -> Tracer:
        raise LookupError(f"{self.path} has no text to trace")
