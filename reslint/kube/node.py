"""From a node's capacity to what pods can request of it."""

from collections.abc import Sequence
from typing import NamedTuple

from reslint.kube.quantity import GIB, MIB, Quantity
from reslint.kube.resources import CPU, MEMORY
from reslint.settings import NodeSpec

PLATFORMS = ("gke", "eks", "aks")
EVICTION_THRESHOLD = 100 * MIB
DEFAULT_MAX_PODS = 110

# (size of the tier, parts in 10,000 reserved of it); the last tier has no end.
_CPU_TIERS = ((1000, 600), (1000, 100), (2000, 50), (0, 25))
_AKS_CPU_TIERS = ((1000, 600), (1000, 400), (2000, 200), (0, 100))
_GKE_MEMORY_TIERS = ((4 * GIB, 2500), (4 * GIB, 2000), (8 * GIB, 1000), (112 * GIB, 600), (0, 200))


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
    """GKE for pools created up to 1.36, the EKS AMI, and AKS from 1.29."""
    if node.platform == "gke":
        memory = 255 * MIB if node.memory < GIB else _tiered(node.memory, _GKE_MEMORY_TIERS)
        return _tiered(node.cpu, _CPU_TIERS), -(-memory // MIB) * MIB
    if node.platform == "eks":
        return _tiered(node.cpu, _CPU_TIERS), (11 * pods + 255) * MIB
    if node.platform == "aks":
        return _tiered(node.cpu, _AKS_CPU_TIERS), min((20 * pods + 50) * MIB, node.memory // 4)
    return 0, 0


def allocatable(node: NodeSpec) -> Allocatable:
    pods = DEFAULT_MAX_PODS if node.max_pods is None else node.max_pods
    cpu, memory = _platform_reserves(node, pods)
    threshold = EVICTION_THRESHOLD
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
