"""What a change does to workloads, namespaces and quotas."""

from typing import Literal, NamedTuple

from reslint.kube.qos import QoS
from reslint.kube.quantity import Quantity
from reslint.kube.workload import PodCounts
from reslint.reports.budget.records import NamespaceRef
from reslint.reports.records import Coverage, Quantities, WorkloadRef


class WorkloadState(NamedTuple):
    """A workload before the change, or after it."""

    pods: PodCounts
    # Of one pod.
    requests: Quantities
    limits: Quantities
    charge: Quantities
    # Keys such as "limits.cpu" whose value cannot be known.
    unknown: frozenset[str]
    # None where a value is unknown.
    qos: QoS | None
    is_refused: bool


class WorkloadDiff(NamedTuple):
    ref: WorkloadRef
    before: WorkloadState | None
    after: WorkloadState | None
    # The change in what its pods are charged at rest.
    delta: Quantities

    @property
    def status(self) -> Literal["added", "removed", "changed"]:
        return "added" if self.before is None else "removed" if self.after is None else "changed"


class QuotaFill(NamedTuple):
    """One key of a quota."""

    used: Quantity
    hard: Quantity

    @property
    def headroom(self) -> Quantity:
        return self.hard - self.used


class QuotaDiff(NamedTuple):
    name: str
    key: str
    # At rest. None where there is no such quota.
    before: QuotaFill | None
    after: QuotaFill | None


class NamespaceDiff(NamedTuple):
    ref: NamespaceRef
    # What its pods are charged at rest.
    before: Quantities
    after: Quantities
    delta: Quantities
    quotas: tuple[QuotaDiff, ...]


class DiffReport(NamedTuple):
    # The commit of the merge base.
    base: str
    workloads: tuple[WorkloadDiff, ...]
    namespaces: tuple[NamespaceDiff, ...]
    # The change at rest.
    total: Quantities
    # Some workloads changed in several alternatives, of which the total takes the largest.
    has_alternatives: bool
    # What could not be read or rendered on one side is left out on both.
    coverage: Coverage
