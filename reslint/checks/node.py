"""Rules on pods against the nodes that are given."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from reslint.checks.wording import amount_of, listing, place_of, source_of
from reslint.finding import Finding, Related
from reslint.kube.fit import Amounts, copies, less, needs_of, room_of, selects, tightest
from reslint.kube.node import DEFAULT_MAX_PODS, at_best, guesses_max_pods
from reslint.kube.pod import Container, Pod
from reslint.kube.quantity import MIB, Quantity
from reslint.kube.resources import COMPUTE, CPU, FROM_CONTAINERS, MANIFEST, MEMORY
from reslint.kube.totals import aggregate
from reslint.settings import NodeSpec
from reslint.sources.applied import Applied
from reslint.sources.daemon_sets import is_daemon_set, priority_of, surely_together

_MOST_NAMED = 3


class _Room(NamedTuple):
    node: NodeSpec
    daemon_sets: list[Applied]
    left: Amounts

    def lacks(self, needs: Amounts) -> list[str]:
        return [resource for resource, need in needs.items() if need > self.left[resource]]


def does_not_fit_node(applied: Applied) -> Iterator[Finding]:
    # A pod that selects none of the nodes is meant for others, of which nothing is known.
    nodes = [node for node in applied.nodes if selects(applied.pod, node) is not False]
    if not nodes:
        return
    needs = _known_needs(applied.pod)
    rooms = []
    for node in nodes:
        rooms.append(_room(applied, node, applied.daemon_sets))
        if not rooms[-1].lacks(needs):
            return
    assumes = tuple(dict.fromkeys(doubt for room in rooms for doubt in _doubts(applied, needs, room)))
    if not assumes:
        rooms = [_room(applied, room.node, _sure(applied, room)) for room in rooms]
    closest = min(rooms, key=lambda room: tightest(needs, room.left))
    lacking = closest.lacks(needs)
    resource, field = lacking[0], f"requests.{lacking[0]}"
    container = _largest(applied.pod, resource)
    name = container.name if container else None
    value = (container.resources if container else applied.pod.pod_level()).requests.get(resource)
    asked = listing(amount_of(r, applied.requests[r]) for r in lacking)
    where = f"node {closest.node.name}" if len(nodes) == 1 else f"the closest node, {closest.node.name},"
    yield Finding(
        f"the pod requests {asked}, and {where} has {_left(closest, lacking)}, so it stays Pending",
        place_of(applied, name, value),
        f"request at most {_amounts(closest.left, lacking)} in the whole pod, or add a larger node",
        name,
        tuple(f"requests.{resource}" for resource in lacking),
        (*(source_of(field, value) if value and value.origin != MANIFEST else ()), *_takers(closest, resource)),
        assumes=assumes[:_MOST_NAMED],
    )


def _known_needs(pod: Pod) -> Amounts:
    needs, unknown = needs_of(pod), pod.unknown_fields()
    return {r: needs[r] for r in COMPUTE if f"requests.{r}" not in unknown}


def _room(applied: Applied, node: NodeSpec, daemon_sets: Sequence[Applied]) -> _Room:
    """DaemonSets go in the smallest first, so that one which does not fit is the only one blamed."""
    left = whole = room_of(node)
    taken = []

    def size(other: Applied) -> tuple[Fraction, str]:
        return tightest(needs_of(other.pod), whole)[0], other.meta.name

    queue = [*daemon_sets, applied] if is_daemon_set(applied) else daemon_sets
    for other in sorted(queue, key=size):
        if other is applied:
            break
        needs = needs_of(other.pod)
        if selects(other.pod, node) is not False and copies(needs, left).number:
            taken.append(other)
            left = less(left, needs)
    return _Room(node, taken, left)


def _sure(applied: Applied, room: _Room) -> list[Applied]:
    return [other for other in room.daemon_sets if _doubt(applied, other, room.node) is None]


def _doubts(applied: Applied, needs: Amounts, room: _Room) -> Iterator[str]:
    """What has to hold for this node to be too small. Nothing, where what is sure is enough."""
    sure = _sure(applied, room)
    if _room(applied, at_best(room.node), sure).lacks(needs):
        return
    if guesses_max_pods(room.node) and not _room(applied, at_best(room.node), room.daemon_sets).lacks(needs):
        yield f"max-pods is {DEFAULT_MAX_PODS}"
        if _room(applied, room.node, sure).lacks(needs):
            return
    yield from filter(None, (_doubt(applied, other, room.node) for other in reversed(room.daemon_sets)))


def _doubt(applied: Applied, daemon_set: Applied, node: NodeSpec) -> str | None:
    title = f"{daemon_set.meta.kind} {daemon_set.meta.name}"
    if (
        not surely_together(applied, daemon_set)
        or not selects(daemon_set.pod, node)
        or daemon_set.pod.has_node_affinity
    ):
        return f"{title} runs on the same node"
    if needs_of(daemon_set.certain.pod) != needs_of(daemon_set.pod):
        return daemon_set.assumptions[0]
    own, other = priority_of(applied), priority_of(daemon_set)
    is_peer = applied.pod.priority_class == daemon_set.pod.priority_class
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
