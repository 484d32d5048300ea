"""`budget` for programs: JSON and CSV."""

import csv
import io

from reslint.kube.quantity import NANO, ZERO, Quantity
from reslint.output.budget.words import origin
from reslint.output.escape import spreadsheet
from reslint.output.json_data import VERSION, dump, not_checked, quantities
from reslint.output.printout import Printout
from reslint.phrases import decimal
from reslint.reports.budget.records import (
    MAIN_KEYS,
    BudgetReport,
    BudgetTotal,
    NamespaceBudget,
    StageCharges,
    WorkloadBudget,
)


def render_json(report: BudgetReport) -> Printout:
    return dump(
        {
            "version": VERSION,
            "namespaces": list(map(_namespace, report.namespaces)),
            "totals": list(map(_total, report.totals)),
            "not_checked": not_checked(report.coverage.not_checked),
        }
    )


def _total(total: BudgetTotal) -> dict[str, object]:
    return {
        "environment": total.environment,
        "workloads": total.workloads,
        "has_alternatives": total.has_alternatives,
        **_stages(total.charges),
        "largest": [
            {
                "kind": workload.ref.kind,
                "namespace": workload.ref.namespace,
                "name": workload.ref.name,
                "unit": workload.ref.unit,
                "steady": quantities(workload.charges.steady),
            }
            for workload in total.largest
        ],
    }


def _stages(charges: StageCharges) -> dict[str, object]:
    return {stage: quantities(charged) for stage, charged in charges._asdict().items()}


def _namespace(namespace: NamespaceBudget) -> dict[str, object]:
    return {
        "name": namespace.ref.name,
        "environment": namespace.ref.environment,
        "units": namespace.ref.units,
        "variant": namespace.ref.variant,
        **_stages(StageCharges(*({"pods": ZERO, **charged} for charged in namespace.charges))),
        "workloads": list(map(_workload, namespace.workloads)),
        "quotas": [
            {"name": quota.name, "hard": quantities(quota.hard), **_stages(quota.charges)} for quota in namespace.quotas
        ],
        "limit_ratio": namespace.limit_ratios,
        "unbounded": namespace.unbounded,
        "qos": namespace.qos,
        "remarks": [*namespace.troubles, *namespace.caveats],
    }


def _workload(workload: WorkloadBudget) -> dict[str, object]:
    return {
        "kind": workload.ref.kind,
        "name": workload.ref.name,
        "unit": workload.ref.unit,
        "refused": workload.is_refused,
        "qos": workload.qos,
        "pods": workload.pods._asdict(),
        "pod": quantities(workload.pod),
        **_stages(workload.charges),
        "rollout": workload.rollout,
    }


def render_csv(report: BudgetReport) -> Printout:
    """One row for each workload, in cores and bytes, so that a spreadsheet can add them up."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    figure_names = [f"{stage}.{key}" for stage in ("pod", *StageCharges._fields) for key in MAIN_KEYS]
    names = ("namespace", "units", "kind", "name", "qos", "refused", "unbounded")
    writer.writerow([*names, *(f"{stage}.pods" for stage in StageCharges._fields), *figure_names])
    for namespace in report.namespaces:
        for workload in namespace.workloads:
            words = (namespace.ref.name or "", origin(namespace.ref), workload.ref.kind, workload.ref.name)
            facts = (workload.qos or "", str(workload.is_refused).lower(), " ".join(workload.unbounded))
            pods = (0 if workload.is_refused else count for count in workload.pods)
            numbers = (_number(charged.get(key)) for charged in (workload.pod, *workload.charges) for key in MAIN_KEYS)
            writer.writerow([*map(spreadsheet, words), *facts, *pods, *numbers])
    return Printout(buffer.getvalue())


def _number(quantity: Quantity | None) -> str:
    """What is not set stays empty: a limit of 0 would read as the opposite."""
    return "" if quantity is None else decimal(quantity.nanos, NANO, 3)
