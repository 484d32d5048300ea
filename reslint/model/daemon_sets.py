"""Which DaemonSets share a node with a workload. Alternatives are never added up."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from reslint.kube.objects import PriorityClass
from reslint.kube.priority import priority
from reslint.model.admitted import AdmittedWorkload
from reslint.model.alternatives import are_copies
from reslint.model.units import Source, Unit


def is_daemon_set(admitted: AdmittedWorkload) -> bool:
    """One pod on every node, for good. A BroadcastJob's pods finish."""
    scale = admitted.workload.scale
    return scale.per_node and not scale.intermittent and admitted.meta.kind != "BroadcastJob"


def priority_of(admitted: AdmittedWorkload) -> int | None:
    """None where the pod names a PriorityClass that was not found."""
    return priority(admitted.pod, admitted.scope.first(PriorityClass))


def are_alternatives(one: AdmittedWorkload, other: AdmittedWorkload) -> bool:
    """Whether both may be the same object in the cluster. One that names no namespace may go to any."""
    if (one.meta.kind, one.meta.name) != (other.meta.kind, other.meta.name) or not one.meta.has_fixed_name:
        return one is other
    if one.namespace == other.namespace:
        return True
    return one.source is not other.source and not (one.namespace and other.namespace)


def surely_together(one: AdmittedWorkload, other: AdmittedWorkload) -> bool:
    """Whether the two are sure to go to one cluster."""
    if one.unit is not other.unit:
        return False
    return one.source is other.source or one.unit.is_environment or one.namespace == other.namespace is not None


def attach_daemon_sets(workloads: Sequence[AdmittedWorkload]) -> None:
    """Of alternatives the nearest counts: in the same file or render, then in the unit, then elsewhere."""
    daemon_sets = [admitted for admitted in workloads if is_daemon_set(admitted)]
    if not daemon_sets:
        return
    by_unit: dict[Unit, list[AdmittedWorkload]] = defaultdict(list)
    for admitted in daemon_sets:
        by_unit[admitted.unit].append(admitted)
    # As with policies, only what is written literally reaches into other units.
    literal = [
        admitted for admitted in daemon_sets if admitted.source.render is None and not admitted.unit.is_environment
    ]
    undisputed = list(_undisputed(literal))
    found: dict[tuple[Unit, Source], list[AdmittedWorkload]] = {}
    for admitted in workloads:
        unit, source = admitted.unit, admitted.source
        if (unit, source) not in found:
            found[unit, source] = _beside(source, by_unit[unit], [] if unit.is_environment else undisputed)
        beside = found[unit, source]
        if is_daemon_set(admitted):
            beside = [other for other in beside if not are_alternatives(admitted, other)]
        admitted.daemon_sets = beside


def _beside(
    source: Source, in_unit: list[AdmittedWorkload], elsewhere: list[AdmittedWorkload]
) -> list[AdmittedWorkload]:
    in_source = [admitted for admitted in in_unit if admitted.source is source]
    # A render has its own version of its inputs' objects, or has removed them.
    inputs = source.render.inputs if source.render else ()
    chosen = [
        *_undisputed(in_source),
        *_without_alternatives_of(in_source, _undisputed(in_unit)),
        *_without_alternatives_of(in_unit, (admitted for admitted in elsewhere if admitted.source.path not in inputs)),
    ]
    return [admitted for admitted in chosen if admitted.creates_pods]


def _without_alternatives_of(
    nearer: list[AdmittedWorkload], candidates: Iterable[AdmittedWorkload]
) -> Iterator[AdmittedWorkload]:
    return (admitted for admitted in candidates if not any(are_alternatives(admitted, other) for other in nearer))


def _undisputed(candidates: Iterable[AdmittedWorkload]) -> Iterator[AdmittedWorkload]:
    """One of each set of copies, and none of alternatives that differ."""
    namesakes: dict[str, list[AdmittedWorkload]] = defaultdict(list)
    for admitted in candidates:
        namesakes[admitted.meta.name].append(admitted)
    for same in namesakes.values():
        for admitted in same:
            rivals = [other for other in same if are_alternatives(admitted, other)]
            if rivals[0] is admitted and are_copies([rival.workload for rival in rivals]):
                yield admitted
