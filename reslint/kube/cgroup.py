"""The cgroup values that the kubelet and the container runtime derive from an admitted pod."""

import math
from typing import NamedTuple

from reslint.kube.downward import effective_limit
from reslint.kube.pod import Container, Pod
from reslint.kube.qos import qos_class
from reslint.kube.quantity import ZERO
from reslint.kube.resources import COMPUTE, CPU, MEMORY
from reslint.kube.totals import totals
from reslint.settings import CgroupOptions

MIN_SHARES, MAX_SHARES = 2, 262_144
MIN_QUOTA = 1000  # microseconds
DEFAULTS = CgroupOptions()


class Cgroup(NamedTuple):
    """As handed to the runtime, before any rounding by systemd or the kernel. None is no limit."""

    shares: int
    weight: int
    quota: int | None  # microseconds in each period
    period: int
    memory: int | None  # bytes

    def v1(self) -> dict[str, str]:
        return {
            "cpu.shares": str(self.shares),
            "cpu.cfs_quota_us": str(self.quota or -1),
            "cpu.cfs_period_us": str(self.period),
            "memory.limit_in_bytes": str(self.memory or -1),
        }

    def v2(self) -> dict[str, str]:
        return {
            "cpu.weight": str(self.weight),
            "cpu.max": f"{self.quota or 'max'} {self.period}",
            "memory.max": str(self.memory or "max"),
        }


class Throttling(NamedTuple):
    """One period with every thread busy, in microseconds of wall time."""

    running: int
    frozen: int


def cpu_shares(millicores: int) -> int:
    return min(max(millicores * 1024 // 1000, MIN_SHARES), MAX_SHARES)


def cpu_quota(millicores: int, period: int = DEFAULTS.period) -> int | None:
    return max(millicores * period // 1000, MIN_QUOTA) if millicores > 0 else None


def linear_weight(shares: int) -> int:
    """The kubelet's conversion, and that of runc before 1.3.2 and crun before 1.23."""
    return 1 + (shares - MIN_SHARES) * 9999 // (MAX_SHARES - MIN_SHARES)


def quadratic_weight(shares: int) -> int:
    """The newer runtimes' conversion, which they compute in doubles."""
    if shares <= MIN_SHARES:
        return 1
    if shares >= MAX_SHARES:
        return 10_000
    log = math.log2(shares)
    return math.ceil(math.pow(10, (log * log + 125 * log) / 612.0 - 7.0 / 34.0))


def throttling(quota: int, period: int, threads: int) -> Throttling:
    running = min(quota // threads, period)
    return Throttling(running, period - running)


def container_cgroup(pod: Pod, container: Container, options: CgroupOptions = DEFAULTS) -> Cgroup:
    cpu_limit, memory_limit = (effective_limit(pod, container, resource) for resource in COMPUTE)
    request = container.resources.requests.get(CPU) or cpu_limit
    shares = cpu_shares(request.quantity.milli if request else 0)
    return Cgroup(
        shares,
        linear_weight(shares) if options.weight_conversion == "linear" else quadratic_weight(shares),
        cpu_quota(cpu_limit.quantity.milli, options.period) if cpu_limit else None,
        options.period,
        memory_limit.quantity.value if memory_limit else None,
    )


def unbounded(pod: Pod) -> list[str]:
    """The resources that the pod's own cgroup does not limit."""
    if qos_class(pod) == "BestEffort":
        return list(COMPUTE)
    return [resource for resource in COMPUTE if not _is_limited(pod, resource)]


def _is_limited(pod: Pod, resource: str) -> bool:
    if pod.pod_level().amount("limits", resource):
        return True
    after_sidecar = False
    for container in pod.containers:
        # The kubelet sees an init container together with the sidecars before it.
        if not container.resources.amount("limits", resource) and not (container.role != "app" and after_sidecar):
            return False
        after_sidecar |= container.role == "sidecar"
    return True


def pod_cgroup(pod: Pod, options: CgroupOptions = DEFAULTS) -> Cgroup:
    request = ZERO if qos_class(pod) == "BestEffort" else totals(pod, "requests").get(CPU, ZERO)
    free = unbounded(pod)
    limits = {name: amount for name, amount in totals(pod, "limits").items() if name not in free}
    shares = cpu_shares(request.milli)
    quota = cpu_quota(limits.get(CPU, ZERO).milli, options.period)
    return Cgroup(shares, linear_weight(shares), quota, options.period, limits.get(MEMORY, ZERO).value or None)
