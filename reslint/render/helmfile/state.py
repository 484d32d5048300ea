"""The render of one environment of a Helmfile. Its output is an object for each release that is installed."""

import os
import re
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from reslint.kube.objects import Meta
from reslint.manifest.cursors import RenderedText
from reslint.manifest.records import Mode
from reslint.render.errors import BY_HAND, RenderError
from reslint.render.helmfile.copy import Copy
from reslint.render.helmfile.evaluation import Evaluation, Release, releases_in
from reslint.render.helmfile.objects import ObjectData, as_text, environment_object, release_object
from reslint.render.helmfile.outline import Outline, outline_of
from reslint.render.helmfile.reach import files_in_reach, texts_to_copy, with_files_read
from reslint.render.helmfile.trace import StateTracer, files_of_releases
from reslint.render.process import ChildError
from reslint.render.renderer import Renderer, Tracer, Workbench
from reslint.render.sources import FETCH
from reslint.render.store.remote import without_secrets
from reslint.render.tools import ToolFailed, find_tool, shortened
from reslint.span import RenderedPath, Span
from reslint.workspace.paths import folder_of

DEFAULT = "default"
_TEMPLATE_LINE = re.compile(r"(?:\.part\.([0-9]+) parsing: )?template: stringTemplate:([0-9]+)")
# A template that prints a template, which makes sense only in a file that is rendered as a whole.
_NESTED_ACTION = re.compile(r"\{\{-?\s*`\s*\{\{")


class StateRecipe(NamedTuple):
    # A Helmfile, or a helmfile.d.
    entry: str
    # As the Helmfile calls it.
    environment: str

    def prepare(self, bench: Workbench, path: RenderedPath) -> "StateRenderer":
        return StateRenderer(self, bench, path)


class StateRenderer(Renderer):
    def __init__(self, recipe: StateRecipe, bench: Workbench, path: RenderedPath) -> None:
        super().__init__(bench, path)
        self._recipe = recipe
        self._outline: Outline = outline_of(bench, recipe.entry)
        self._first_file = next(iter(self._outline.files))

    @cached_property
    def inputs(self) -> Collection[str]:
        """With the charts, since nothing but a run says which of them it installs."""
        repository = self.bench.repository
        return dict.fromkeys((*self._shared, *files_in_reach(repository, self._outline)))

    @cached_property
    def _shared(self) -> list[str]:
        """The files that any of its releases may depend on."""
        own = [*self._outline.files, *self._outline.state_values(self._recipe.environment)]
        return with_files_read(self.bench.repository, own)

    @cached_property
    def applied_files(self) -> Collection[str]:
        templates = (path for release in self._outline.releases for path in release.values if path.endswith(".gotmpl"))
        return dict.fromkeys((*self._outline.files, *templates))

    def written_files(self, *, failed: bool) -> Iterable[tuple[str, Mode]]:
        # A template may have values in a branch that no environment takes.
        return ((path, "values" if failed else "loose") for path in self.applied_files)

    @cached_property
    def _files_of_releases(self) -> dict[tuple[str, str | None], list[str]]:
        return files_of_releases(self.bench.text(self.path), self.path)

    def file_of(self, meta: Meta) -> str | None:
        return next(iter(self._files_of_releases.get((meta.name, meta.namespace), ())), None)

    def inputs_of(self, meta: Meta) -> Iterable[str]:
        own = self._files_of_releases.get((meta.name, meta.namespace))
        return self.inputs if own is None else [*self._shared, *with_files_read(self.bench.repository, own)]

    def tracer(self) -> Tracer:
        rendered = RenderedText(self.bench.text(self.path), self.path)
        return StateTracer(self.bench.repository, self._outline, self._shared, rendered, self.rerun)

    @cached_property
    def _texts(self) -> dict[str, str]:
        return texts_to_copy(self.bench.repository, list(self.inputs))

    def rerun(self, edited: Mapping[str, str]) -> str:
        """It is never cached: a Helmfile reads the user's environment, and what it prints may hold their secrets."""
        if self._outline.cycle:
            cause = "this Helmfile was not run: it is part of a cycle of `helmfiles` or `bases`"
            raise RenderError(Span(self._outline.cycle), cause, "remove the entry that leads back to it")
        helmfile = find_tool("helmfile", "--version")
        if helmfile is None:
            cause = "this Helmfile was not run: helmfile is not on PATH"
            raise RenderError(Span(self._first_file), cause, "install it", "missing-tool")
        texts = self._texts | {path: text for path, text in edited.items() if not isinstance(path, RenderedPath)}
        remote = {reference.value: path for reference, path in self._outline.remote.items()}
        try:
            with tempfile.TemporaryDirectory(prefix="reslint-", ignore_cleanup_errors=True) as folder:
                copy = Copy(os.path.realpath(folder), helmfile, texts, remote)
                plain = (path for path in self._outline.files if not path.endswith(".gotmpl"))
                copy.renders_yaml = any(_NESTED_ACTION.search(texts.get(path, "")) for path in plain)
                evaluation = Evaluation(copy, self.bench.repository, self._outline, texts, *self._recipe)
                try:
                    objects = self._objects(evaluation, texts)
                    has_failures = any(one["spec"].get("problems") for one in objects)
                    return "" if has_failures and self._is_only_a_guard else as_text(objects)
                except ToolFailed as error:
                    if self._is_only_a_guard:
                        return ""
                    raise self._failure(str(error), evaluation, copy) from None
        except (ChildError, OSError) as error:
            raise RenderError(Span(self._first_file), f"this Helmfile was not run: {error}", BY_HAND) from None

    @property
    def _is_only_a_guard(self) -> bool:
        """If it fails, a `default` without the values that the others have is there to stop whoever names none."""
        outline = self._outline
        has_others = any(map(outline.has_values, outline.environments))
        return self._recipe.environment == DEFAULT and has_others and not outline.has_values(DEFAULT)

    def _objects(self, evaluation: Evaluation, texts: Mapping[str, str]) -> list[ObjectData]:
        states = evaluation.states()
        # Their names may come from a template, so that only a run shows them.
        declared = {name: None for _, state in states for name in state.get("environments") or {}}
        objects = []
        if self._recipe.environment == DEFAULT and not self._outline.environments:
            objects = [environment_object(name, self._recipe.entry) for name in declared if name != DEFAULT]
            if objects and DEFAULT not in declared:
                return objects
        releases = releases_in(states)
        everyones = {one.get("name"): one for _, state in states for one in state.get("repositories") or ()}
        contexts = Counter(map(_context_of, releases))
        for release, entries in zip(releases, evaluation.values_of(releases), strict=True):

            def read(written: str, home: str = folder_of(release.file)) -> tuple[str, str | None]:
                path = evaluation.file_named(written, home)
                return path, texts.get(path)

            own = {one.get("name"): one for one in release.state.get("repositories") or ()}
            objects.append(release_object(release, entries, everyones | own, read))
            spec = objects[-1]["spec"]
            spec["assumes"] += (f"the values in {path} change nothing here" for path in self._unknown(evaluation))
            # Releases for different clusters do not run together.
            is_for_another = _context_of(release) != contexts.most_common(1)[0][0]
            spec["kubeContext"] = _context_of(release) if is_for_another else ""
        return objects

    def _unknown(self, evaluation: Evaluation) -> list[str]:
        """Secrets seldom bear on resources, and a value that a template takes from one shows as unknown."""
        elsewhere = (without_secrets(one.value) for one, path in self._outline.remote.items() if path is None)
        return [*elsewhere, *(path for path in evaluation.made_up if "__" in path)]

    def _failure(self, printed: str, evaluation: Evaluation, copy: Copy) -> RenderError:
        path = (evaluation.files_named_in(printed) or [self._first_file])[-1]
        span = Span(path)
        if (place := _TEMPLATE_LINE.search(printed)) and place[1]:
            # Helmfile renders each part between two lines of `---` by itself.
            above = self.bench.text(path).split("\n---\n")[: int(place[1])]
            line = min(
                int(place[2]) + sum(part.count("\n") + 2 for part in above), len(self.bench.repository.lines(path))
            )
            span = Span(path, line, 1, line, 1)
        said = re.sub(r"\bin \S+: ", "", copy.without_own_paths(without_secrets(printed)))
        name = self._recipe.environment
        if missing := [one for one, file in self._outline.remote.items() if file is None]:
            cause = f"the environment {name} was not rendered: {without_secrets(missing[0].value)} is not here"
            return RenderError(missing[0].span, cause, FETCH, "not-fetched")
        remedy = f"`helmfile -f {self.bench.repository.shown(self._recipe.entry)} -e {name} build` shows more"
        return RenderError(span, f"helmfile fails for the environment {name}: {shortened(said)}", remedy)


def _context_of(release: Release) -> str:
    return str(release.fields.get("kubeContext") or release.state.get("helmDefaults", {}).get("kubeContext") or "")
