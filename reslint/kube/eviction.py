"""Who goes first when a node runs short of memory: for the kubelet, and for the kernel."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from reslint.kube.cgroup import container_cgroup, pod_cgroup
from reslint.kube.measured import Measured
from reslint.kube.oom import oom_score_adj
from reslint.kube.pod import Container, Pod
from reslint.kube.priority import CRITICAL
from reslint.kube.resources import MEMORY
from reslint.kube.totals import totals
from reslint.settings import DEFAULT_VERSION, KubernetesVersion

# From the best evidence to the worst.
Basis = Literal["measured", "limit", "unbounded"]
_BASES: tuple[Basis, ...] = ("measured", "limit", "unbounded")


class WorkingSet(NamedTuple):
    bytes: int
    basis: Basis


class Standing(NamedTuple):
    """All that the kubelet sorts a pod by. Its QoS class is not among it."""

    used: WorkingSet
    request: int
    priority: int

    @property
    def excess(self) -> int:
        return self.used.bytes - self.request

    @property
    def is_exempt(self) -> bool:
        return self.priority >= CRITICAL

    def eviction_key(self) -> tuple[bool, int, int]:
        """The lowest is evicted first."""
        return self.excess <= 0, self.priority, -self.excess


class Badness(NamedTuple):
    """The kernel kills the process with the highest score."""

    used: WorkingSet
    adjustment: int
    # Thousandths of the node's memory in use, plus the adjustment.
    score: float


def container_working_set(pod: Pod, container: Container, usage: Mapping[str, Measured], ceiling: int) -> WorkingSet:
    """Its measured peak, or else its limit. With no limit, it can grow to the `ceiling` that the node sets."""
    if (peak := usage.get(container.name, Measured()).peak_memory) is not None:
        return WorkingSet(peak, "measured")
    limit = container_cgroup(pod, container).memory
    return WorkingSet(ceiling, "unbounded") if limit is None else WorkingSet(min(limit, ceiling), "limit")


def standing(pod: Pod, priority: int, usage: Mapping[str, Measured], ceiling: int) -> Standing:
    parts = [container_working_set(pod, container, usage, ceiling) for container in pod.running()]
    used = sum(part.bytes for part in parts)
    basis = max((part.basis for part in parts), key=_BASES.index, default=_BASES[0])
    overhead = pod.overhead[MEMORY].quantity.value if MEMORY in pod.overhead else 0
    if basis != "measured":
        used = min(used + overhead, pod_cgroup(pod).memory or ceiling, ceiling)
    request = _memory_request(pod)
    return Standing(WorkingSet(used, basis), request + overhead if request else 0, priority)


def _memory_request(pod: Pod) -> int:
    """Once the pod level sets anything, the kubelet reads the request only there."""
    level = pod.pod_level()
    requested = totals(pod, "requests", overhead=False).get(MEMORY)
    if level.requests or level.limits:
        return level.amount("requests", MEMORY).value
    return requested.value if requested else 0


def badness(
    pod: Pod,
    container: Container,
    usage: Mapping[str, Measured],
    ceiling: int,
    capacity: int,
    version: KubernetesVersion = DEFAULT_VERSION,
) -> Badness:
    """Takes the container's memory to be that of one process."""
    used = container_working_set(pod, container, usage, ceiling)
    adjustment = oom_score_adj(pod, container, capacity, version) or 0
    return Badness(used, adjustment, 1000 * used.bytes / capacity + adjustment)
