"""Whether the scheduler finds room for a pod on a node. It counts requests, and never limits or usage."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple

from reslint.kube.node import allocatable
from reslint.kube.pod import Pod
from reslint.kube.quantity import ZERO
from reslint.kube.resources import CPU, MEMORY
from reslint.kube.totals import totals
from reslint.settings import NodeSpec

PODS = "pods"
# In millicores, bytes and pods.
Amounts = Mapping[str, int]

_OS = "kubernetes.io/os"
_OS_LABELS = (_OS, "beta.kubernetes.io/os")


class Copies(NamedTuple):
    number: int
    # The resource that runs out first.
    limited_by: str


def room_of(node: NodeSpec) -> Amounts:
    room = allocatable(node)
    return {CPU: room.cpu, MEMORY: room.memory, PODS: room.pods}


def needs_of(pod: Pod) -> Amounts:
    requests = totals(pod, "requests")
    return {CPU: requests.get(CPU, ZERO).milli, MEMORY: requests.get(MEMORY, ZERO).value, PODS: 1}


def less(room: Amounts, needs: Amounts, pods: int = 1) -> Amounts:
    return {resource: left - needs[resource] * pods for resource, left in room.items()}


def total(needs: Iterable[tuple[Amounts, int]]) -> Amounts:
    """Of so many pods each."""
    listed = list(needs)
    return {resource: sum(each[resource] * pods for each, pods in listed) for resource in (CPU, MEMORY, PODS)}


def tightest(needs: Amounts, room: Amounts) -> tuple[Fraction, str]:
    """The largest part of the room that any resource takes, and that resource."""
    parts = ((Fraction(needs[resource], max(room[resource], 1)), resource) for resource in needs)
    return max(parts, key=lambda part: part[0])


def copies(needs: Amounts, room: Amounts) -> Copies:
    times = {resource: Fraction(room[resource], need) for resource, need in needs.items() if need > 0}
    resource = min(times, key=times.__getitem__)
    return Copies(max(int(times[resource]), 0), resource)


def operating_system(node: NodeSpec) -> str:
    return node.labels.get(_OS, "linux")


def selects(pod: Pod, node: NodeSpec) -> bool | None:
    """Whether the pod may run on the node. None where its nodeSelector asks for labels, and the node's are unknown."""
    system = operating_system(node)
    wanted = {**pod.node_selector, **({_OS: "windows"} if pod.windows else {})}
    if any(wanted.pop(label, system) != system for label in _OS_LABELS):
        return False
    if wanted and not node.labels:
        return None
    return all(node.labels.get(key) == value for key, value in wanted.items())
