"""The changes to files that carry out as many recommendations as is safe."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from reslint.changes.side_effects import SideEffectFinder
from reslint.edits import Change, plan
from reslint.engine.analysis import Analysis
from reslint.phrases import listing_of_some
from reslint.sizing.admissible import inadmissible
from reslint.sizing.intent import ResizeIntent
from reslint.sizing.places import PlacedValue, Places, Unplaced
from reslint.sizing.problems import ProblemFinder
from reslint.sizing.recommend import Resize, TiedResizes

_MOST_NAMED = 4


class Rewrite(NamedTuple):
    changes: Sequence[Change]
    made: Sequence[Resize]
    # Each recommendation that is not carried out, with the reason.
    left: Mapping[Resize, str]


def rewrite(analysis: Analysis, finder: ProblemFinder, recommended: Iterable[Resize]) -> Rewrite:
    resizes = [resize for resize in recommended if resize.changes]
    places = Places(analysis, resizes)
    placed: dict[Resize, list[PlacedValue]] = {}
    left: dict[Resize, str] = {}
    for resize in resizes:
        try:
            placed[resize] = places.of(resize)
        except Unplaced as error:
            left[resize] = str(error)
    sharings = _sharings(placed, places)
    for sharing in sharings:
        if reason := _disagreement(sharing, places):
            left |= {resize: reason for resize in sharing if resize not in left}
    groups = _tied(sharings, [resize for resize in placed if resize not in left])
    intent = ResizeIntent(places, placed, groups)
    side_effects = SideEffectFinder(analysis, intent, {value.span.path for own in placed.values() for value in own})
    # Leaving one out may take away the room in a quota that another needs, so both tests repeat until all pass.
    while refused := side_effects.refused(groups) or inadmissible(groups, finder):
        left |= {resize: reason for group, reason in refused.items() for resize in group}
        groups = [group for group in groups if group not in refused]
    changes = plan((edit for edit, _ in intent.edits(groups)), analysis.repository)
    return Rewrite(changes, [r for r in resizes if r not in left], {r: left[r] for r in resizes if r in left})


def _sharings(placed: Mapping[Resize, Sequence[PlacedValue]], places: Places) -> list[dict[Resize, PlacedValue]]:
    """For each piece of text that is to change, the recommendations that want to change it."""
    sharings: dict[object, dict[Resize, PlacedValue]] = defaultdict(dict)
    for resize, values in placed.items():
        for value in values:
            sharings[places.identity(value)][resize] = value
    return list(sharings.values())


def _disagreement(sharing: Mapping[Resize, PlacedValue], places: Places) -> str:
    """Only one and the same container, in several overlays that all want one number, may share a line."""
    if len(sharing) == 1:
        return ""
    where = places.shown(next(iter(sharing.values())).span)
    containers = {(resize.admitted.unit, id(resize.admitted.workload), resize.container) for resize in sharing}
    if len(containers) > len({resize.admitted.unit for resize in sharing}):
        return f"{where} is shared by {_some(f'{r.admitted.meta.name}/{r.container}' for r in sharing)}"
    if len({value.text for value in sharing.values()}) > 1:
        wishes = (f"{resize.admitted.unit.name} needs {value.text}" for resize, value in sharing.items())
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
