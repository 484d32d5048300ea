"""The phrases that the formats of `diff` share."""

from collections.abc import Iterator

from reslint.kube.quantity import NANO, Quantity
from reslint.kube.resources import SIDES
from reslint.output.budget.words import heading, origin, percent
from reslint.phrases import amount, counted, decimal
from reslint.reports.diff.records import DiffReport, NamespaceDiff, QuotaFill, WorkloadDiff, WorkloadState
from reslint.reports.records import Quantities

QUOTA_HEADINGS = ("quota", "before", "after", "headroom")
SAME_REQUESTS = "no change in requests"
_MOST_QUOTAS = 5


def _signed(key: str, change: Quantity) -> str:
    size = Quantity(abs(change.nanos), change.format)
    shown = decimal(size.nanos, NANO, 3) if key.endswith("cpu") and size.value > 1 else amount(key, size)
    return f"{'-' if change.nanos < 0 else '+'}{shown}"


def requests_change(delta: Quantities, nothing: str = "no change") -> str:
    """Such as "+3 CPU, +12Gi"."""
    labels = {"requests.cpu": " CPU", "requests.memory": ""}
    return ", ".join(_signed(key, delta[key]) + label for key, label in labels.items() if key in delta) or nothing


def _fullness(fill: QuotaFill) -> int:
    return fill.used.nanos * NANO // max(fill.hard.nanos, 1)


def _quota_clauses(report: DiffReport) -> list[str]:
    """For each namespace, the key that ends up fullest among those that change. The fullest namespaces first."""
    names = [namespace.ref.name for namespace in report.namespaces]
    clauses = []
    for namespace in report.namespaces:
        if fills := [(quota.before, quota.after) for quota in namespace.quotas if quota.after]:
            before, after = max(fills, key=lambda pair: _fullness(pair[1]))
            name = namespace.ref.name
            label = name if name and names.count(name) == 1 else origin(namespace.ref)
            verb = f"goes from {percent(*before)} to" if before else "is at"
            clauses.append((-_fullness(after), f"{label} {verb} {percent(*after)} of its quota"))
    shown = [clause for _, clause in sorted(clauses)[:_MOST_QUOTAS]]
    return [*shown, f"and {len(clauses) - _MOST_QUOTAS:,} more"] if len(clauses) > _MOST_QUOTAS else shown


def _is_newly_refused(workload: WorkloadDiff) -> bool:
    return bool(workload.after and workload.after.is_refused and not (workload.before and workload.before.is_refused))


def headline(report: DiffReport) -> str:
    parts = ["No change in CPU, memory, pods, QoS class or quota"]
    if report.workloads or report.namespaces:
        aside = " (of alternatives, the largest change)" if report.has_alternatives else ""
        parts = [f"Requests at rest: {requests_change(report.total)}{aside}", *_quota_clauses(report)]
    # Without these, a change that breaks a workload would read as a saving.
    if refused := sum(map(_is_newly_refused, report.workloads)):
        parts.append(f"Kubernetes now refuses the pods of {counted(refused, 'workload')}")
    if unknown := [
        one for one in report.workloads if any(state and state.unknown for state in (one.before, one.after))
    ]:
        parts.append(f"{counted(len(unknown), 'workload')} with unknown values")
    if files := {span.path for span, _ in report.coverage.not_checked}:
        parts.append(f"{counted(len(files), 'file')} not compared")
    return "; ".join(parts) + "."


def _pods(state: WorkloadState) -> str:
    steady, highest, _ = state.pods
    return "refused" if state.is_refused else f"{steady}–{highest}" if highest > steady else str(steady)


def _charged(state: WorkloadState, key: str) -> str:
    resource = key.partition(".")[2]
    if any(f"{side}.{resource}" in state.unknown for side in SIDES):
        return "unknown"
    return amount(key, found) if (found := state.charge.get(key)) else "none"


def facts(workload: WorkloadDiff) -> Iterator[tuple[str, str, str]]:
    """Each fact that differs: its name, before, and after."""
    old, new = workload.before, workload.after
    keys = {key for state in (old, new) if state for key in state.charge if not key.endswith("pods")}
    ordered = sorted(keys, key=lambda key: (not key.startswith("requests."), key))

    def described(state: WorkloadState | None) -> dict[str, str]:
        if state is None:
            return {}
        found = {"pods": _pods(state), **{key: _charged(state, key) for key in ordered}}
        found["QoS class"] = state.qos or "unknown"
        if old and new and _pods(old) == _pods(new):
            found["pods in a rollout"] = str(state.pods.peak)
        return found

    before, after = described(old), described(new)
    for name in before or after:
        if before.get(name) != after.get(name):
            yield name, before.get(name, ""), after.get(name, "")


def workload_title(workload: WorkloadDiff) -> str:
    return str(workload.ref) + ("" if workload.ref.is_plain else f" in {workload.ref.home}")


def namespace_title(namespace: NamespaceDiff) -> str:
    return f"{heading(namespace.ref)} ({origin(namespace.ref)}): {requests_change(namespace.delta, SAME_REQUESTS)}"


def quota_rows(namespace: NamespaceDiff) -> list[tuple[str, ...]]:
    def used(key: str, fill: QuotaFill | None) -> str:
        return f"{amount(key, fill.used)} of {amount(key, fill.hard)} ({percent(*fill)})" if fill else "-"

    def headroom(key: str, fill: QuotaFill | None) -> str:
        return amount(key, fill.headroom) if fill else "-"

    return [
        (f"{name}: {key}", used(key, before), used(key, after), f"{headroom(key, before)} → {headroom(key, after)}")
        for name, key, before, after in namespace.quotas
    ]


def worth_showing(report: DiffReport) -> list[NamespaceDiff]:
    """Without the namespaces whose sum only repeats what is said of one workload."""
    said = {(workload.ref.unit, frozenset(workload.delta.items())) for workload in report.workloads}

    def repeats(namespace: NamespaceDiff) -> bool:
        return any((unit, frozenset(namespace.delta.items())) in said for unit in namespace.ref.units)

    return [namespace for namespace in report.namespaces if namespace.quotas or not repeats(namespace)]
