"""Former names, until their callers have moved."""

from reslint.model.admitted import AdmittedWorkload
from reslint.model.environment import surely_together

__all__ = ["is_daemon_set", "priority_of", "surely_together"]


def is_daemon_set(admitted: AdmittedWorkload) -> bool:
    return admitted.is_daemon_set


def priority_of(admitted: AdmittedWorkload) -> int | None:
    return admitted.priority
