"""Rules on pods against the nodes that are given."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from reslint.checks.rule import REFUSED, Rule
from reslint.checks.wording import place_of, source_of
from reslint.finding import Finding, Related
from reslint.kube.fit import Amounts, copies, less, needs_of, room_of, selects, tightest
from reslint.kube.node import DEFAULT_MAX_PODS, at_best, guesses_max_pods
from reslint.kube.pod import Container, Pod
from reslint.kube.quantity import MIB, Quantity
from reslint.kube.resources import COMPUTE, CPU, FROM_CONTAINERS, MANIFEST, MEMORY
from reslint.kube.totals import aggregate
from reslint.model.admitted import AdmittedWorkload
from reslint.model.daemon_sets import is_daemon_set, priority_of, surely_together
from reslint.phrases import amount_of, listing
from reslint.settings import NodeSpec

_MOST_NAMED = 3


class _Room(NamedTuple):
    node: NodeSpec
    daemon_sets: list[AdmittedWorkload]
    left: Amounts

    def lacks(self, needs: Amounts) -> list[str]:
        return [resource for resource, need in needs.items() if need > self.left[resource]]


def does_not_fit_node(admitted: AdmittedWorkload) -> Iterator[Finding]:
    # A pod that selects none of the nodes is meant for others, of which nothing is known.
    nodes = [node for node in admitted.nodes if selects(admitted.pod, node) is not False]
    if not nodes:
        return
    needs = _known_needs(admitted.pod)
    rooms = []
    for node in nodes:
        rooms.append(_room(admitted, node, admitted.daemon_sets))
        if not rooms[-1].lacks(needs):
            return
    assumes = tuple(dict.fromkeys(doubt for room in rooms for doubt in _doubts(admitted, needs, room)))
    if not assumes:
        rooms = [_room(admitted, room.node, _sure(admitted, room)) for room in rooms]
    closest = min(rooms, key=lambda room: tightest(needs, room.left))
    lacking = closest.lacks(needs)
    resource, field = lacking[0], f"requests.{lacking[0]}"
    container = _largest(admitted.pod, resource)
    name = container.name if container else None
    value = (container.resources if container else admitted.pod.pod_level()).requests.get(resource)
    asked = listing(amount_of(r, admitted.requests[r]) for r in lacking)
    where = f"node {closest.node.name}" if len(nodes) == 1 else f"the closest node, {closest.node.name},"
    yield Finding(
        f"the pod requests {asked}, and {where} has {_left(closest, lacking)}, so it stays Pending",
        place_of(admitted, name, value),
        f"request at most {_amounts(closest.left, lacking)} in the whole pod, or add a larger node",
        name,
        tuple(f"requests.{resource}" for resource in lacking),
        (*(source_of(field, value) if value and value.origin != MANIFEST else ()), *_takers(closest, resource)),
        assumes=assumes[:_MOST_NAMED],
    )


def _known_needs(pod: Pod) -> Amounts:
    needs, unknown = needs_of(pod), pod.unknown_fields()
    return {r: needs[r] for r in COMPUTE if f"requests.{r}" not in unknown}


def _room(admitted: AdmittedWorkload, node: NodeSpec, daemon_sets: Sequence[AdmittedWorkload]) -> _Room:
    """DaemonSets go in the smallest first, so that one which does not fit is the only one blamed."""
    left = whole = room_of(node)
    taken = []

    def size(other: AdmittedWorkload) -> tuple[Fraction, str]:
        return tightest(needs_of(other.pod), whole)[0], other.meta.name

    queue = [*daemon_sets, admitted] if is_daemon_set(admitted) else daemon_sets
    for other in sorted(queue, key=size):
        if other is admitted:
            break
        needs = needs_of(other.pod)
        if selects(other.pod, node) is not False and copies(needs, left).number:
            taken.append(other)
            left = less(left, needs)
    return _Room(node, taken, left)


def _sure(admitted: AdmittedWorkload, room: _Room) -> list[AdmittedWorkload]:
    return [other for other in room.daemon_sets if _doubt(admitted, other, room.node) is None]


def _doubts(admitted: AdmittedWorkload, needs: Amounts, room: _Room) -> Iterator[str]:
    """What has to hold for this node to be too small. Nothing, where what is sure is enough."""
    sure = _sure(admitted, room)
    if _room(admitted, at_best(room.node), sure).lacks(needs):
        return
    if guesses_max_pods(room.node) and not _room(admitted, at_best(room.node), room.daemon_sets).lacks(needs):
        yield f"max-pods is {DEFAULT_MAX_PODS}"
        if _room(admitted, room.node, sure).lacks(needs):
            return
    yield from filter(None, (_doubt(admitted, other, room.node) for other in reversed(room.daemon_sets)))


def _doubt(admitted: AdmittedWorkload, daemon_set: AdmittedWorkload, node: NodeSpec) -> str | None:
    title = f"{daemon_set.meta.kind} {daemon_set.meta.name}"
    if (
        not surely_together(admitted, daemon_set)
        or not selects(daemon_set.pod, node)
        or daemon_set.pod.has_node_affinity
    ):
        return f"{title} runs on the same node"
    if needs_of(daemon_set.certain.pod) != needs_of(daemon_set.pod):
        return daemon_set.assumptions[0]
    own, other = priority_of(admitted), priority_of(daemon_set)
    is_peer = admitted.pod.priority_class == daemon_set.pod.priority_class
    if not is_peer and (own is None or own > (other or 0)):
        return f"the pod does not preempt {title}"
    return None


def _largest(pod: Pod, resource: str) -> Container | None:
    """The container that does most to the pod's request. None where the pod level sets it."""
    level = pod.pod_level().requests.get(resource)
    if level and level.origin != FROM_CONTAINERS:
        return None
    largest = max(pod.running(), key=lambda container: container.resources.amount("requests", resource), default=None)
    return aggregate(pod.containers, "requests", resource).peak or largest


def _amounts(amounts: Amounts, resources: Sequence[str]) -> str:
    """Rounded down, so that a request of this size fits."""
    texts = {
        CPU: amount_of(CPU, Quantity.of_milli(amounts[CPU])),
        MEMORY: f"{Quantity.of(amounts[MEMORY] // MIB * MIB, 'BinarySI')} of memory",
    }
    return listing(texts[resource] for resource in resources)


def _left(room: _Room, resources: Sequence[str]) -> str:
    whole, left = (_amounts(amounts, resources) for amounts in (room_of(room.node), room.left))
    return f"{whole} allocatable" if left == whole else f"{left} left after DaemonSets"


def _takers(room: _Room, resource: str) -> list[Related]:
    takers = [other for other in room.daemon_sets if other.requests.get(resource)]
    takers.sort(key=lambda other: other.requests[resource], reverse=True)
    return [
        Related(
            f"{other.meta.kind} {other.meta.name} takes {amount_of(resource, other.requests[resource])}",
            other.meta.span,
        )
        for other in takers[:_MOST_NAMED]
    ]


RULES = (Rule("does-not-fit-node", "error", on_workload=does_not_fit_node, needs="nodes", yields_to=REFUSED),)
