"""A pod's priority, which orders scheduling, preemption and eviction."""

from reslint.kube.objects import PriorityClass
from reslint.kube.pod import Pod

CRITICAL = 2_000_000_000
_SYSTEM_CLASSES = {"system-cluster-critical": CRITICAL, "system-node-critical": CRITICAL + 1000}


def priority(pod: Pod, found: PriorityClass | None) -> int | None:
    """Of an admitted pod. None where it names a class that was not found."""
    if pod.priority_class is None:
        return 0
    return _SYSTEM_CLASSES.get(pod.priority_class, found.value if found else None)
