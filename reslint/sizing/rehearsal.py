"""Reading and rendering the edited files before they are written: do they give the new values, and only those?"""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from reslint.engine.analysis import Analysis, analyse
from reslint.kube.quantity import Quantity
from reslint.kube.resources import SIDES
from reslint.manifest.read import ManifestReader
from reslint.manifest.records import Manifest
from reslint.model.units import Source
from reslint.phrases import field_name
from reslint.render.errors import RenderError
from reslint.render.process import ChildError
from reslint.render.tools import ToolFailed
from reslint.sizing.recommend import Resize
from reslint.workspace.repository import Repository


class Field(NamedTuple):
    """A quantity of one source. Edits move no object, so `position` tells namesakes apart."""

    position: int
    object: str
    container: str | None
    name: str


def _fields(manifests: Sequence[Manifest]) -> dict[Field, Quantity | None]:
    found: dict[Field, Quantity | None] = {}
    for position, manifest in enumerate(manifests):
        for workload in manifest.workloads:
            title = f"{workload.meta.kind} {workload.meta.name}"
            for name, resources in (
                (None, workload.pod.pod_level()),
                *((c.name, c.resources) for c in workload.pod.containers),
            ):
                for side in SIDES:
                    for resource, value in resources.side(side).items():
                        found[Field(position, title, name, f"{side}.{resource}")] = value.quantity
        for block in () if manifest.workloads else manifest.blocks:
            title = f"{manifest.meta.kind} {manifest.meta.name} {block.path}".strip()
            found |= {Field(position, title, block.container, w.field): w.quantity for w in block.quantities}
    return found


def _expected(resizes: Iterable[Resize]) -> Iterator[tuple[Field, Quantity]]:
    for resize in resizes:
        admitted = resize.admitted
        position = next(i for i, manifest in enumerate(admitted.source.manifests) if manifest is admitted.manifest)
        title = f"{admitted.meta.kind} {admitted.meta.name}"
        for side, quantity in resize.changes:
            yield Field(position, title, resize.container, f"{side}.{resize.resource}"), quantity


def _sources(analysis: Analysis) -> dict[str, Source]:
    sources = (source for unit in analysis.units for source in unit.sources)
    return {source.path: source for source in sources if not source.failed and not source.is_input}


def _other_sources(analysis: Analysis, files: Collection[str]) -> dict[str, Source]:
    """A base may serve overlays that were not named. Naming it, or outside git the folder of both, brings them in."""
    repository, settings = analysis.repository, analysis.settings._replace(usage=())
    paths: set[str] = set()
    for render in analysis.renders.values():
        if edited := [path for path in render.inputs if repository.real(path) in files]:
            paths.update(map(repository.absolute, edited))
            if not repository.is_git:
                paths.add(os.path.commonpath([repository.absolute(path) for path in render.inputs]))
    wider = Repository(sorted(paths), settings) if paths else None
    return _sources(analyse(wider, settings)) if wider and wider.root == repository.root else {}


class Rehearsal:
    def __init__(self, analysis: Analysis, files: Collection[str]) -> None:
        """`files` are those that may be edited."""
        self._repository = repository = analysis.repository
        self._reader = ManifestReader(analysis.settings.workload_kinds)
        sources = _other_sources(analysis, files) | _sources(analysis)
        self._users: list[tuple[Source, dict[str, str]]] = []
        for source in sources.values():
            inputs = source.render.inputs if source.render else [source.path]
            if own := {path: real for path in inputs if (real := repository.real(path)) in files}:
                self._users.append((source, own))
        self._verdicts: dict[object, str] = {}

    def objection(self, resizes: Collection[Resize], edited: Mapping[str, str]) -> str:
        """`edited` is the new text of each changed file. Empty if all is as it should be."""
        for source, inputs in self._users:
            texts = {path: edited[real] for path, real in inputs.items() if real in edited}
            own = frozenset(resize for resize in resizes if resize.admitted.source.path == source.path)
            key = source, frozenset(texts.items()), own
            if key not in self._verdicts:
                self._verdicts[key] = self._compare(source, texts, own) if texts or own else ""
            if self._verdicts[key]:
                return self._verdicts[key]
        return ""

    def _compare(self, source: Source, texts: Mapping[str, str], resizes: Collection[Resize]) -> str:
        render = source.render
        where = render.name if render else self._repository.shown(source.path)
        try:
            if render:
                text = render.renderer.rerun(texts)
            else:
                text = texts.get(source.path) or self._repository.text_or_empty(source.path)
        except (RenderError, ToolFailed, ChildError):
            return f"{where} would no longer render"
        manifests = self._reader.read(text, source.path, "rendered" if render else "plain")
        if sum(len(m.flaws) for m in manifests) > sum(len(m.flaws) for m in source.manifests):
            return f"{where} would no longer be valid"
        found, wanted = _fields(manifests), dict(_expected(resizes))
        for field, quantity in wanted.items():
            if found.get(field) != quantity:
                return f"a {field_name(field.name)} written there does not reach the container in {where}"
        before = _fields(source.manifests)
        for field in before | found:
            if field not in wanted and found.get(field) != before.get(field):
                owner = field.object + (f", container {field.container}" if field.container else "")
                return f"it is shared: the {field_name(field.name)} of {owner} in {where} would change too"
        return ""
