"""The downward API: what a `resourceFieldRef` reads."""

from collections.abc import Mapping

from reslint.kube.pod import Container, Pod, ResourceFieldRef
from reslint.kube.quantity import BINARY_SUFFIXES, ONE, Quantity, split_suffix
from reslint.kube.resources import CPU, EPHEMERAL_STORAGE, MEMORY, SIDES, Value, is_hugepages

CPU_DIVISORS = ("1m", "1")
BYTE_DIVISORS = ("1", "1k", "1M", "1G", "1T", "1P", "1E", *(f"1{suffix}" for suffix in BINARY_SUFFIXES))


def is_supported(field: str) -> bool:
    side, _, resource = field.partition(".")
    return side in SIDES and (resource in (CPU, MEMORY, EPHEMERAL_STORAGE) or is_hugepages(resource))


def divisors(field: str) -> tuple[str, ...]:
    return CPU_DIVISORS if field.partition(".")[2] == CPU else BYTE_DIVISORS


def allows_divisor(field: str, divisor: Value) -> bool:
    # The server compares canonical text, so 1024Ki passes and 1048576 does not. It takes a lone 1 for
    # canonical already, whatever stands around it, so "+1", "01" and "1e0" fail.
    is_kept = split_suffix(divisor.written)[0].lstrip("+0") in ("1", "1.")
    return not divisor.quantity or (divisor.written if is_kept else str(divisor.quantity)) in divisors(field)


def effective_limit(pod: Pod, container: Container, resource: str) -> Value | None:
    """The limit that the container's cgroup gets: its own, or else the pod's. Zero is no limit."""
    for resources in (container.resources, pod.pod_level()):
        limit = resources.limits.get(resource)
        if limit and limit.quantity:
            return limit
        if f"limits.{resource}" in resources.unknown:
            break
    return None


def read_field(
    reference: ResourceFieldRef, pod: Pod, container: Container, allocatable: Mapping[str, Quantity] = {}
) -> int | None:
    """The number that the process sees, or None where that takes a node that was not given."""
    source = pod.container(reference.container) if reference.container else container
    field = reference.resource.value
    side, _, resource = field.partition(".")
    if source is None or not is_supported(field) or field in source.resources.unknown:
        return None
    if side == "requests":
        amount = source.resources.amount("requests", resource)
    elif limit := effective_limit(pod, source, resource):
        amount = limit.quantity
    elif resource in allocatable:
        amount = allocatable[resource]
    else:
        return None
    divisor = reference.divisor.quantity if reference.divisor and reference.divisor.quantity else ONE
    return -(-amount.milli // divisor.milli) if resource == CPU else -(-amount.value // divisor.value)
