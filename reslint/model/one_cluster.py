"""One choice among the alternatives in the named paths, for a view that puts workloads side by side."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from reslint.model.admitted import AdmittedWorkload
from reslint.model.alternatives import are_copies
from reslint.model.daemon_sets import are_alternatives, is_daemon_set
from reslint.model.units import Unit


class Choice(NamedTuple):
    units: list[Unit]
    workloads: list[AdmittedWorkload]
    # From other units or files that were not named.
    daemon_sets: list[AdmittedWorkload]
    # Units that are alternatives of the chosen ones.
    other_units: list[Unit]
    # Workloads of the chosen units that lost to one of the same name, which differs.
    other_workloads: list[AdmittedWorkload]


class _Taken:
    def __init__(self) -> None:
        self._by_name: dict[str, list[AdmittedWorkload]] = defaultdict(list)

    def rival_of(self, admitted: AdmittedWorkload) -> AdmittedWorkload | None:
        return next((other for other in self._by_name[admitted.meta.name] if are_alternatives(admitted, other)), None)

    def add(self, admitted: AdmittedWorkload) -> None:
        self._by_name[admitted.meta.name].append(admitted)


def choose(
    named: Sequence[AdmittedWorkload], wanted: Collection[AdmittedWorkload], asked: Sequence[Unit] = ()
) -> Choice:
    """Of the named workloads, the wanted ones and the DaemonSets.

    It takes the units that are asked for, or else each unit, whole, that is no alternative of one before it.
    """
    by_unit: dict[Unit, list[AdmittedWorkload]] = defaultdict(list)
    for admitted in named:
        if admitted in wanted or is_daemon_set(admitted):
            by_unit[admitted.unit].append(admitted)
    homes = {admitted.unit for admitted in wanted}
    taken = _Taken()
    choice = Choice([], [], [], [], [])
    origins: set[str] = set()
    others = sorted(by_unit.keys() - asked, key=lambda unit: (unit not in homes, _preference(unit, by_unit[unit])))
    for unit in (*asked, *others):
        own = by_unit[unit]
        if unit not in asked:
            # An environment goes with nothing else.
            stands_alone = any(unit.is_environment or other.is_environment for other in choice.units)
            if stands_alone or not origins.isdisjoint(_origins(own)) or any(map(taken.rival_of, own)):
                choice.other_units.append(unit)
                continue
            if asked:
                continue
        origins |= _origins(own)
        choice.units.append(unit)
        for admitted in own:
            if (rival := taken.rival_of(admitted)) is None:
                taken.add(admitted)
                choice.workloads.append(admitted)
            elif not are_copies([rival.workload, admitted.workload]):
                choice.other_workloads.append(admitted)
    for admitted in _daemon_sets(choice.workloads):
        if admitted.unit not in choice.other_units and taken.rival_of(admitted) is None:
            taken.add(admitted)
            choice.daemon_sets.append(admitted)
    return choice


def _daemon_sets(workloads: Iterable[AdmittedWorkload]) -> list[AdmittedWorkload]:
    return list({other: None for admitted in workloads for other in admitted.daemon_sets})


def _preference(unit: Unit, workloads: Sequence[AdmittedWorkload]) -> tuple[bool, bool, int, int, bool, str]:
    """What the user declared, then a chart's own values, the topmost folder, the fullest, files as written."""
    renders = [source.render for source in unit.sources if source.render]
    is_variant = any(render.is_variant for render in renders)
    depth = 0 if unit.name == "." else unit.name.count("/") + 1
    return not unit.is_environment, is_variant, depth, -len(workloads), bool(renders), unit.name


def _origins(workloads: Sequence[AdmittedWorkload]) -> set[str]:
    """What renders are made from. Two values files of a chart share it, and so do two overlays of a base."""
    return {
        origin
        for admitted in workloads
        if (render := admitted.source.render)
        for origin in (render.family, render.file_of(admitted.manifest.meta))
    }
