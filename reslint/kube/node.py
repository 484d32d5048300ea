"""From a node's capacity to what pods can request of it."""

from collections.abc import Sequence
from typing import NamedTuple

from reslint.kube.quantity import GIB, MIB, Quantity
from reslint.kube.resources import CPU, MEMORY
from reslint.settings import NodeSpec

# `gke` is for pools created up to 1.36, and `aks` for 1.29 and later.
PLATFORMS = ("gke", "eks", "aks", "gke-1.37", "aks-1.28")
EVICTION_THRESHOLD = 100 * MIB
DEFAULT_MAX_PODS = 110
# Kubernetes supports no larger cluster.
MOST_NODES = 5000

# (size of the tier, parts in 10,000 reserved of it); the last tier has no end.
_CPU_TIERS = ((1000, 600), (1000, 100), (2000, 50), (0, 25))
_AKS_CPU_TIERS = ((1000, 600), (1000, 400), (2000, 200), (0, 100))
_MEMORY_TIERS = ((4 * GIB, 2500), (4 * GIB, 2000), (8 * GIB, 1000), (112 * GIB, 600), (0, 200))
_OLD_AKS_THRESHOLD = 750 * MIB


class Allocatable(NamedTuple):
    """CPU in millicores and memory in bytes: capacity, less what is reserved, less the threshold."""

    cpu: int
    memory: int
    pods: int
    reserved_cpu: int
    reserved_memory: int
    eviction_threshold: int

    def quantities(self) -> dict[str, Quantity]:
        return {CPU: Quantity.of_milli(self.cpu), MEMORY: Quantity.of(self.memory, "BinarySI")}


def _tiered(amount: int, tiers: Sequence[tuple[int, int]]) -> int:
    reserved = 0
    for size, parts in tiers:
        taken = min(amount, size or amount)
        reserved, amount = reserved + taken * parts, amount - taken
    return reserved // 10_000


def _platform_reserves(node: NodeSpec, pods: int) -> tuple[int, int]:
    by_size = -(-_tiered(node.memory, _MEMORY_TIERS) // MIB) * MIB
    gke_memory = 255 * MIB if node.memory < GIB else by_size
    cpu, aks_cpu = _tiered(node.cpu, _CPU_TIERS), _tiered(node.cpu, _AKS_CPU_TIERS)
    return {
        "gke": (cpu, gke_memory),
        "gke-1.37": (min(cpu, 1000), min(gke_memory, (15 * pods + 500) * MIB)),
        "eks": (cpu, (11 * pods + 255) * MIB),
        "aks": (aks_cpu, min((20 * pods + 50) * MIB, node.memory // 4)),
        "aks-1.28": (aks_cpu, by_size),
    }.get(node.platform or "", (0, 0))


def allocatable(node: NodeSpec) -> Allocatable:
    pods = DEFAULT_MAX_PODS if node.max_pods is None else node.max_pods
    cpu, memory = _platform_reserves(node, pods)
    threshold = _OLD_AKS_THRESHOLD if node.platform == "aks-1.28" else EVICTION_THRESHOLD
    if node.reserved_cpu is not None:
        cpu = node.reserved_cpu
    if node.reserved_memory is not None:
        memory = node.reserved_memory
    if node.allocatable_cpu is not None:
        cpu = node.cpu - node.allocatable_cpu
    if node.allocatable_memory is not None:
        # A Node object does not say how the difference splits, so the default threshold is assumed.
        threshold = min(threshold, node.memory - node.allocatable_memory)
        memory = node.memory - node.allocatable_memory - threshold
    return Allocatable(max(node.cpu - cpu, 0), max(node.memory - memory - threshold, 0), pods, cpu, memory, threshold)


def at_best(node: NodeSpec) -> NodeSpec:
    """The node with the least that it may reserve. Platforms reserve memory for each pod, and max-pods varies."""
    return node._replace(max_pods=1) if node.max_pods is None else node


def guesses_max_pods(node: NodeSpec) -> bool:
    """Whether the memory reserved rests on a max-pods that was not given."""
    return allocatable(at_best(node)).memory != allocatable(node).memory
