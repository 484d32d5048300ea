"""The cgroups of a node, from systemd's slices down to containers."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from reslint.kube.cgroup import DEFAULTS, MIN_SHARES, Cgroup, container_cgroup, cpu_shares, linear_weight, pod_cgroup
from reslint.kube.fit import needs_of
from reslint.kube.node import allocatable
from reslint.kube.pod import Pod
from reslint.kube.qos import qos_class
from reslint.kube.resources import CPU
from reslint.settings import CgroupOptions, NodeSpec

Kind = Literal["slice", "kubepods", "qos", "pod", "container"]
SLICES = ("system.slice", "user.slice")
KUBEPODS = "kubepods"

_SLICE_SHARES, _SLICE_WEIGHT = 1024, 100
_PARENTS = {"Guaranteed": KUBEPODS, "Burstable": f"{KUBEPODS}/burstable", "BestEffort": f"{KUBEPODS}/besteffort"}


class Group(NamedTuple):
    # On a real node, pods and containers go by their ids.
    path: str
    kind: Kind
    cgroup: Cgroup
    children: tuple["Group", ...] = ()


def walk(groups: Sequence[Group]) -> Iterator[Group]:
    for group in groups:
        yield group
        yield from walk(group.children)


def pod_path(name: str, pod: Pod) -> str:
    return f"{_PARENTS[qos_class(pod)]}/{name}"


def cgroup_tree(node: NodeSpec, pods: Mapping[str, Pod], options: CgroupOptions = DEFAULTS) -> tuple[Group, ...]:
    """The groups under the root, once the pods' init containers have finished. `pods` are by their `pod_path`."""

    def by_kubelet(shares: int, memory: int | None = None) -> Cgroup:
        return Cgroup(shares, linear_weight(shares), None, options.period, memory)

    def pods_of(qos: str) -> tuple[Group, ...]:
        return tuple(_pod(path, pod, options) for path, pod in pods.items() if qos_class(pod) == qos)

    room = allocatable(node)
    requested = sum(needs_of(pod)[CPU] for pod in pods.values() if qos_class(pod) == "Burstable")
    classes = (
        Group(_PARENTS["Burstable"], "qos", by_kubelet(cpu_shares(requested)), pods_of("Burstable")),
        Group(_PARENTS["BestEffort"], "qos", by_kubelet(MIN_SHARES), pods_of("BestEffort")),
    )
    # The eviction threshold stays inside the limit, so that the kubelet can act before the kernel does.
    kubepods = by_kubelet(cpu_shares(room.cpu), room.memory + room.eviction_threshold)
    return (
        *(Group(name, "slice", Cgroup(_SLICE_SHARES, _SLICE_WEIGHT, None, options.period, None)) for name in SLICES),
        Group(KUBEPODS, "kubepods", kubepods, (*pods_of("Guaranteed"), *classes)),
    )


def _pod(path: str, pod: Pod, options: CgroupOptions) -> Group:
    containers = (Group(f"{path}/{c.name}", "container", container_cgroup(pod, c, options)) for c in pod.running())
    return Group(path, "pod", pod_cgroup(pod, options), tuple(containers))
