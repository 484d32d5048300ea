"""`diff` as JSON."""

from reslint.kube.quantity import ZERO
from reslint.output.diff.words import headline
from reslint.output.json_data import VERSION, JsonObject, dump, not_checked, quantities
from reslint.output.printout import Printout
from reslint.reports.diff.records import DiffReport, NamespaceDiff, QuotaFill, WorkloadDiff, WorkloadState


def render_json(report: DiffReport) -> Printout:
    return dump(
        {
            "version": VERSION,
            "base": report.base,
            "summary": headline(report),
            "total": quantities({"requests.cpu": ZERO, "requests.memory": ZERO, **report.total}),
            "workloads": list(map(_workload, report.workloads)),
            "namespaces": list(map(_namespace, report.namespaces)),
            "not_checked": not_checked(report.coverage.not_checked),
        }
    )


def _state(state: WorkloadState | None) -> JsonObject | None:
    if state is None:
        return None
    return {
        "replicas": state.pods.steady,
        "pods": state.pods._asdict(),
        "requests": quantities(state.requests),
        "limits": quantities(state.limits),
        "qos": state.qos,
        "refused": state.is_refused,
    }


def _workload(workload: WorkloadDiff) -> JsonObject:
    return {
        "kind": workload.ref.kind,
        "namespace": workload.ref.namespace,
        "name": workload.ref.name,
        "unit": workload.ref.unit,
        "environment": workload.ref.environment,
        "status": workload.status,
        "before": _state(workload.before),
        "after": _state(workload.after),
        "delta": quantities(workload.delta),
    }


def _fill(fill: QuotaFill | None) -> dict[str, str] | None:
    return quantities({"used": fill.used, "hard": fill.hard, "headroom": fill.headroom}) if fill else None


def _namespace(namespace: NamespaceDiff) -> JsonObject:
    return {
        "name": namespace.ref.name,
        "environment": namespace.ref.environment,
        "units": namespace.ref.units,
        "before": quantities(namespace.before),
        "after": quantities(namespace.after),
        "delta": quantities(namespace.delta),
        "quotas": [
            {"name": quota.name, "key": quota.key, "before": _fill(quota.before), "after": _fill(quota.after)}
            for quota in namespace.quotas
        ],
    }
