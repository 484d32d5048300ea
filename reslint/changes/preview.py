"""Reading and rendering edited files before they are written, and comparing the result with today's."""

import os
import re
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from reslint.changes.differences import Difference, differences, title_of
from reslint.engine.analysis import Analysis, analyse
from reslint.model.units import Source
from reslint.span import STDIN
from reslint.system_paths import common_folder
from reslint.workspace.repository import Repository

_NO_OBJECT = ""  # the title of a document such as a values file
_CHECKSUM = re.compile(r"[0-9a-f]{32,}")


class ComparedSource(NamedTuple):
    """One file or render, before and after the edits."""

    # As the user knows it: an overlay, a chart with its values, or a file.
    name: str
    # The edited files that go into it.
    edited: frozenset[str]
    differences: Sequence[Difference]
    # Both are None for a file that is not deployed as it stands, such as a patch or a values file.
    before: Source | None = None
    after: Source | None = None
    no_longer_renders: bool = False


class PreviewResult(NamedTuple):
    # Of the edited files.
    analysis: Analysis
    sources: Sequence[ComparedSource]


class Preview:
    def __init__(self, analysis: Analysis, files: Collection[str]) -> None:
        """`files` are all those that may be edited."""
        self._settings = analysis.settings._replace(usage=())
        self._analysis = analysis
        self._files = files

    @cached_property
    def _repository(self) -> Repository:
        return self._analysis.repository.naming(_paths_to_name(self._analysis, self._files))

    def compare(self, contents: Mapping[str, bytes]) -> PreviewResult:
        """`contents` holds the new content of each edited file."""
        edited = self._repository.with_edits(contents)
        analysis = analyse(edited, self._settings)
        after = _deployed(analysis)
        feeding = _feeding_objects(analysis) | {_NO_OBJECT}
        compared = []
        for path, source in self._before.items():
            inputs = source.render.inputs if source.render else [path]
            if own := frozenset(map(edited.real, inputs)).intersection(contents):
                compared.append(self._compare_source(source, after.get(path), own, edited, feeding))
        for path in sorted(contents.keys() - self._before.keys()):
            found = differences(self._repository.text_or_empty(path), edited.text_or_empty(path), path)
            # What the edit itself does to such a file shows in the renders. An alias may serve one that was not made.
            aliased = [difference for difference in found if difference.is_alias]
            compared.append(ComparedSource(edited.shown(path), frozenset([path]), aliased))
        return PreviewResult(analysis, compared)

    @cached_property
    def _before(self) -> dict[str, Source]:
        return _deployed(analyse(self._repository, self._settings))

    def _compare_source(
        self, before: Source, after: Source | None, own: frozenset[str], edited: Repository, feeding: Container[str]
    ) -> ComparedSource:
        name = before.render.name if before.render else edited.shown(before.path)
        if before.render and before.render.spec.environment:
            name += f" of {before.render.spec.environment}"
        if after is None:
            return ComparedSource(name, own, (), before, no_longer_renders=True)
        found = differences(text_of(before, self._repository), text_of(after, edited), before.path)
        # What becomes of a values file, or of a HelmRelease's values, shows in the render that takes them.
        found = (one for one in found if (one.is_alias or one.title not in feeding) and not _is_checksum(one))
        return ComparedSource(name, own, list(found), before, after)

    def without_noise(self, source: ComparedSource, found: Iterable[Difference]) -> Iterator[Difference]:
        """Leaves out the fields that differ in every render, such as a generated password or a date."""
        noise = None
        for difference in found:
            if noise is None:
                noise = self._noise(source.before)
            if (difference.title, difference.names) not in noise:
                yield difference

    def _noise(self, source: Source | None) -> set[object]:
        again = self._rendered_again.get(source.path) if source and source.render else None
        if source is None or again is None:
            return set()
        texts = text_of(source, self._repository), text_of(again, self._repository)
        return {(difference.title, difference.names) for difference in differences(*texts, source.path)}

    @cached_property
    def _rendered_again(self) -> dict[str, Source]:
        return _deployed(analyse(self._repository, self._settings._replace(cache=False)))


def edited_analysis(analysis: Analysis, contents: Mapping[str, bytes]) -> Analysis:
    """The same analysis, as it would be if these files had these contents."""
    return analyse(analysis.repository.with_edits(contents), analysis.settings, measured=analysis.measurements.data)


def text_of(source: Source, repository: Repository) -> str:
    return source.render.text if source.render else repository.text_or_empty(source.path)


def _deployed(analysis: Analysis) -> dict[str, Source]:
    sources = (source for unit in analysis.units for source in unit.sources)
    return {source.path: source for source in sources if not source.failed and not source.is_input}


def _feeding_objects(analysis: Analysis) -> set[str]:
    """The titles of the objects that a render is made from, such as a HelmRelease and the ConfigMap with its values."""
    renders = (source.render for source in _deployed(analysis).values() if source.render)
    roots = (excerpt.cursor(render.renderer.bench.text) for render in renders for excerpt in render.spec.made_from)
    return {title_of(root) for root in roots if root}


def _paths_to_name(analysis: Analysis, files: Collection[str]) -> set[str]:
    """Naming a file brings in every render that it goes into, such as the overlays that the user did not name."""
    repository = analysis.repository
    named = {*repository.named_folders, *repository.named_files}
    # The given values would go to every chart that is brought in, and they are meant for the named ones.
    if analysis.settings.values or analysis.settings.set:
        return named
    # A link to an edited file is edited too.
    paths = {*files, *(p for p in repository.manifests if repository.is_link(p) and repository.real(p) in files)}
    paths.discard(STDIN)
    if repository.is_git:
        return paths
    # Outside git only the named folders are searched, so the folder that holds a base and its overlay is added.
    for render in analysis.renders.values():
        if not paths.isdisjoint(render.inputs):
            folders = [os.path.dirname(repository.absolute(path)) for path in render.inputs]
            if common := common_folder(folders):
                named.add(repository.relative(common))
    return paths | named


def _is_checksum(difference: Difference) -> bool:
    """A chart may note a checksum of its values, so that pods restart when they change."""
    is_annotation = difference.names[-2:-1] == ("annotations",)
    return is_annotation and all(map(_CHECKSUM.fullmatch, (difference.old_text, difference.new_text)))
