"""The changes to files that carry out as many recommendations as is safe."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from reslint.edits import Change, plan
from reslint.engine.analysis import Analysis
from reslint.manifest.encoding import decode
from reslint.phrases import listing_of_some
from reslint.sizing.model import Model
from reslint.sizing.places import Placement, Places, Unplaced
from reslint.sizing.recommend import Resize
from reslint.sizing.rehearsal import Rehearsal

# Recommendations that one line carries, such as those of a base's workload in each of its overlays.
Group = tuple[Resize, ...]
_MOST_NAMED = 4


class Rewrite(NamedTuple):
    changes: list[Change]
    made: list[Resize]
    left: Mapping[Resize, str]


def rewrite(analysis: Analysis, model: Model, recommended: Sequence[Resize]) -> Rewrite:
    resizes = [resize for resize in recommended if resize.changes]
    places = Places(analysis, resizes)
    placements: dict[Resize, list[Placement]] = {}
    left: dict[Resize, str] = {}
    for resize in resizes:
        try:
            placements[resize] = places.of(resize)
        except Unplaced as error:
            left[resize] = str(error)
    users: dict[object, dict[Resize, Placement]] = defaultdict(dict)
    for resize, own in placements.items():
        for placement in own:
            users[places.identity(placement)][resize] = placement
    for sharing in users.values():
        if reason := _disagreement(sharing, places):
            left |= {resize: reason for resize in sharing if resize not in left}
    groups = _tied((list(sharing) for sharing in users.values()), [r for r in placements if r not in left])
    rehearsal = Rehearsal(analysis, {p.span.path for group in groups for r in group for p in placements[r]})

    def changes(chosen: Iterable[Resize]) -> list[Change]:
        return plan(places.edits(p for resize in chosen for p in placements[resize]), analysis.repository)

    def objection(chosen: Sequence[Resize]) -> str:
        for problem in model.new_problems(chosen):
            if problem.blocks:
                return f"with it, {problem}"
        return rehearsal.objection(chosen, {change.path: decode(change.after) for change in changes(chosen)})

    # What shrinks goes first, and leaves room in a quota for what grows.
    made = _most_that_pass(sorted(groups, key=lambda group: any(r.grows for r in group)), objection, left)
    chosen = set(made)
    return Rewrite(changes(made), made, {resize: left[resize] for resize in resizes if resize not in chosen})


def _disagreement(sharing: Mapping[Resize, Placement], places: Places) -> str:
    """Only one and the same container, in several overlays that all want one number, may share a line."""
    where = places.shown(next(iter(sharing.values())).span)
    containers = {(r.admitted.unit, id(r.admitted.workload), r.container): r for r in sharing}
    if len(containers) > len({unit for unit, *_ in containers}):
        return f"{where} is shared by {_some(f'{r.admitted.meta.name}/{r.container}' for r in sharing)}"
    if len({placement.text for placement in sharing.values()}) > 1:
        wishes = (f"{resize.admitted.unit.name} needs {placement.text}" for resize, placement in sharing.items())
        return f"{where} is shared, and {_some(wishes)}"
    return ""


def _some(names: Iterable[str]) -> str:
    return listing_of_some(list(dict.fromkeys(names)), _MOST_NAMED)


def _tied(sharings: Iterable[list[Resize]], resizes: Sequence[Resize]) -> list[Group]:
    groups: dict[Resize, Group] = {resize: (resize,) for resize in resizes}
    for sharing in sharings:
        joined: Group = tuple(dict.fromkeys(other for resize in sharing for other in groups.get(resize, ())))
        groups.update(dict.fromkeys(joined, joined))
    return list(dict.fromkeys(groups.values()))


def _most_that_pass(
    groups: Sequence[Group], objection: Callable[[Sequence[Resize]], str], left: dict[Resize, str]
) -> list[Resize]:
    """All at once, or else by halves. What is turned down gets another try while others still pass."""
    made: list[Resize] = []

    def attempt(some: Sequence[Group]) -> list[Group]:
        added = [resize for group in some for resize in group]
        reason = objection([*made, *added])
        if not reason:
            made.extend(added)
            return []
        if len(some) == 1:
            left.update(dict.fromkeys(added, reason))
            return list(some)
        return attempt(some[: len(some) // 2]) + attempt(some[len(some) // 2 :])

    while groups and len(refused := attempt(groups)) < len(groups):
        groups = refused
    return made
