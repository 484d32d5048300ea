"""The changes to files that carry out as many recommendations as is safe."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from reslint.changes.side_effects import SideEffectFinder
from reslint.edits import Change, plan
from reslint.engine.analysis import Analysis
from reslint.phrases import listing_of_some
from reslint.sizing.admissible import inadmissible
from reslint.sizing.intent import ResizeIntent
from reslint.sizing.overrides import Overrides
from reslint.sizing.places import Places
from reslint.sizing.problems import ProblemFinder
from reslint.sizing.recommend import Resize, TiedResizes
from reslint.sizing.writer import NoSafePlace, PlacedValue, Writer

_MOST_NAMED = 4


class SizingEdits(NamedTuple):
    changes: Sequence[Change]
    made: Sequence[Resize]
    # Each recommendation that is not carried out, with the reason.
    left: Mapping[Resize, str]


def rewrite(analysis: Analysis, finder: ProblemFinder, recommended: Iterable[Resize]) -> SizingEdits:
    """Each recommendation is tried where its values come from, and if that fails, in one override after another."""
    resizes = [resize for resize in recommended if resize.changes]
    writer = Writer(analysis.repository)
    attempts = _Attempts(analysis, resizes, writer)
    placed = attempts.placed
    while True:
        sharings = _sharings(placed, writer)
        if disputed := {r: reason for own in sharings if (reason := _disagreement(own, writer)) for r in own}:
            attempts.try_elsewhere(disputed)
            continue
        groups = _tied(sharings, list(placed))
        intent = ResizeIntent(writer, placed, groups)
        files = {value.span.path for values in placed.values() for value in values}
        if harmful := SideEffectFinder(analysis, intent, files).refused(groups):
            attempts.try_elsewhere({resize: reason for group, reason in harmful.items() for resize in group})
        elif refused := inadmissible(groups, finder):
            attempts.give_up({group[0]: reason for group, reason in refused.items() if len(group) == 1})
            # Of overlays that share a line, perhaps only one has no room for the change.
            attempts.try_elsewhere({r: reason for group, reason in refused.items() if group[1:] for r in group})
        else:
            changes = plan((edit for edit, _ in intent.edits(groups)), analysis.repository)
            return SizingEdits(changes, list(placed), {r: attempts.reasons[r] for r in resizes if r not in placed})


class _Attempts:
    """Where each recommendation is being tried."""

    def __init__(self, analysis: Analysis, resizes: Sequence[Resize], writer: Writer) -> None:
        self.placed: dict[Resize, list[PlacedValue]] = {}
        self._first_reasons: dict[Resize, str] = {}
        self.reasons: dict[Resize, str] = {}
        self._writer = writer
        self._overrides = Overrides(analysis, resizes, writer)
        self._untried: dict[Resize, Iterator[list[PlacedValue]]] = {}
        places = Places(analysis, resizes, writer)
        for resize in resizes:
            try:
                self.placed[resize] = places.of(resize)
            except NoSafePlace as error:
                self.try_elsewhere({resize: str(error)})

    def try_elsewhere(self, refused: Mapping[Resize, str]) -> None:
        for resize, reason in refused.items():
            tried = self.placed.get(resize, [])
            first = self.reasons[resize] = self._first_reasons.setdefault(resize, reason)
            if reason != first:
                self.reasons[resize] += f"; an override at {self._writer.shown(tried[0].span)} fails too, as {reason}"
            if resize not in self._untried:
                self._untried[resize] = self._overrides.of(resize, tried)
            if other := next((values for values in self._untried[resize] if values != tried), None):
                self.placed[resize] = other
            else:
                self.placed.pop(resize, None)

    def give_up(self, refused: Mapping[Resize, str]) -> None:
        """For what would break something wherever it is written."""
        self.reasons |= refused
        for resize in refused:
            del self.placed[resize]


def _sharings(placed: Mapping[Resize, Sequence[PlacedValue]], writer: Writer) -> list[dict[Resize, PlacedValue]]:
    """For each piece of text that is to change, the recommendations that want to change it."""
    sharings: dict[object, dict[Resize, PlacedValue]] = defaultdict(dict)
    for resize, values in placed.items():
        for value in values:
            sharings[writer.identity(value)][resize] = value
    return list(sharings.values())


def _disagreement(sharing: Mapping[Resize, PlacedValue], writer: Writer) -> str:
    """Only one and the same container, in several overlays that all want one number, may share a line."""
    if len(sharing) == 1:
        return ""
    where = writer.shown(next(iter(sharing.values())).span)
    containers = {(resize.admitted.unit, id(resize.admitted.workload), resize.container) for resize in sharing}
    if len(containers) > len({resize.admitted.unit for resize in sharing}):
        return f"{where} is shared by {_some(f'{r.admitted.meta.name}/{r.container}' for r in sharing)}"
    if len({value.text for value in sharing.values()}) > 1:
        wishes = (
            f"{resize.admitted.environment or resize.admitted.unit.name} needs {value.text}"
            for resize, value in sharing.items()
        )
        return f"{where} is shared, and {_some(wishes)}"
    return ""


def _some(names: Iterable[str]) -> str:
    return listing_of_some(list(dict.fromkeys(names)), _MOST_NAMED)


def _tied(sharings: Iterable[Iterable[Resize]], resizes: Sequence[Resize]) -> list[TiedResizes]:
    groups: dict[Resize, TiedResizes] = {resize: (resize,) for resize in resizes}
    for sharing in sharings:
        joined = tuple(dict.fromkeys(other for resize in sharing for other in groups.get(resize, ())))
        groups.update(dict.fromkeys(joined, joined))
    return list(dict.fromkeys(groups.values()))
