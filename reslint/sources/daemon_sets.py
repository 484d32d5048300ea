"""Which DaemonSets share a node with a workload. Alternatives are never added up."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from reslint.kube.objects import PriorityClass
from reslint.kube.priority import priority
from reslint.sources.alternatives import are_copies
from reslint.sources.applied import Applied
from reslint.sources.units import Source, Unit


def is_daemon_set(applied: Applied) -> bool:
    """One pod on every node, for good. A BroadcastJob's pods finish."""
    scale = applied.workload.scale
    return scale.per_node and not scale.intermittent and applied.meta.kind != "BroadcastJob"


def priority_of(applied: Applied) -> int | None:
    """None where the pod names a PriorityClass that was not found."""
    return priority(applied.pod, applied.scope.first(PriorityClass))


def are_alternatives(one: Applied, other: Applied) -> bool:
    """Whether both may be the same object in the cluster. One that names no namespace may go to any."""
    if (one.meta.kind, one.meta.name) != (other.meta.kind, other.meta.name) or not one.meta.has_fixed_name:
        return one is other
    if one.namespace == other.namespace:
        return True
    return one.source is not other.source and not (one.namespace and other.namespace)


def surely_together(one: Applied, other: Applied) -> bool:
    """Whether the two are sure to go to one cluster."""
    if one.unit is not other.unit:
        return False
    return one.source is other.source or one.unit.is_environment or one.namespace == other.namespace is not None


def attach_daemon_sets(workloads: Sequence[Applied]) -> None:
    """Of alternatives the nearest counts: in the same file or render, then in the unit, then elsewhere."""
    daemon_sets = [applied for applied in workloads if is_daemon_set(applied)]
    if not daemon_sets:
        return
    by_unit: dict[Unit, list[Applied]] = defaultdict(list)
    for applied in daemon_sets:
        by_unit[applied.unit].append(applied)
    # As with policies, only what is written literally reaches into other units.
    literal = [applied for applied in daemon_sets if applied.source.render is None and not applied.unit.is_environment]
    undisputed = list(_undisputed(literal))
    found: dict[tuple[Unit, Source], list[Applied]] = {}
    for applied in workloads:
        unit, source = applied.unit, applied.source
        if (unit, source) not in found:
            found[unit, source] = _beside(source, by_unit[unit], [] if unit.is_environment else undisputed)
        beside = found[unit, source]
        if is_daemon_set(applied):
            beside = [other for other in beside if not are_alternatives(applied, other)]
        applied.daemon_sets = beside


def _beside(source: Source, in_unit: list[Applied], elsewhere: list[Applied]) -> list[Applied]:
    in_source = [applied for applied in in_unit if applied.source is source]
    # A render has its own version of its inputs' objects, or has removed them.
    inputs = source.render.inputs if source.render else ()
    chosen = [
        *_undisputed(in_source),
        *_without_alternatives_of(in_source, _undisputed(in_unit)),
        *_without_alternatives_of(in_unit, (applied for applied in elsewhere if applied.source.path not in inputs)),
    ]
    return [applied for applied in chosen if applied.creates_pods]


def _without_alternatives_of(nearer: list[Applied], candidates: Iterable[Applied]) -> Iterator[Applied]:
    return (applied for applied in candidates if not any(are_alternatives(applied, other) for other in nearer))


def _undisputed(candidates: Iterable[Applied]) -> Iterator[Applied]:
    """One of each set of copies, and none of alternatives that differ."""
    namesakes: dict[str, list[Applied]] = defaultdict(list)
    for applied in candidates:
        namesakes[applied.meta.name].append(applied)
    for same in namesakes.values():
        for applied in same:
            rivals = [other for other in same if are_alternatives(applied, other)]
            if rivals[0] is applied and are_copies([rival.workload for rival in rivals]):
                yield applied
