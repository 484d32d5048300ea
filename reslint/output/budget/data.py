"""`budget` for programs: JSON and CSV."""

import csv
import io
from collections.abc import Sequence

from reslint.engine.analysis import Analysis
from reslint.kube.cgroup import unbounded
from reslint.kube.quantity import NANO, ZERO, Quantity
from reslint.model.admitted import AdmittedWorkload
from reslint.model.namespaces import STAGES, DeployedNamespace, QuotaCharges, usage
from reslint.output.budget import figures
from reslint.output.escape import spreadsheet
from reslint.output.json_data import VERSION, dump, not_checked, quantities
from reslint.phrases import decimal


def render_json(analysis: Analysis) -> str:
    namespaces = list(map(_namespace, analysis.deployed_namespaces))
    return dump({"version": VERSION, "namespaces": namespaces, "not_checked": not_checked(analysis.unchecked())})


def _namespace(deployed: DeployedNamespace) -> dict[str, object]:
    return {
        "name": deployed.name,
        "units": [unit.name for unit in deployed.units],
        "variant": deployed.variant,
        **{stage: quantities({"pods": ZERO} | usage(deployed.workloads, stage)) for stage in STAGES},
        "workloads": [_workload(admitted, rollout) for admitted, rollout in figures.rollouts(deployed).items()],
        "quotas": list(map(_quota, deployed.quota_charges)),
        "limit_ratio": {resource: float(ratio) for resource, ratio in figures.limit_ratios(deployed).items()},
        "unbounded": figures.unbounded_workloads(deployed),
        "qos": figures.qos_counts(deployed),
        "remarks": figures.remarks(deployed),
    }


def _workload(admitted: AdmittedWorkload, rollout: str) -> dict[str, object]:
    return {
        "kind": admitted.meta.kind,
        "name": admitted.meta.name,
        "unit": admitted.unit.name,
        "refused": not admitted.creates_pods,
        "qos": None if admitted.is_unknown else admitted.qos,
        "pods": admitted.counts._asdict(),
        "pod": quantities(admitted.charge),
        **{stage: quantities(usage([admitted], stage)) for stage in STAGES},
        "rollout": rollout if admitted.creates_pods else None,
    }


def _quota(charges: QuotaCharges) -> dict[str, object]:
    hard = quantities({key: value.quantity for key, value in charges.quota.hard.items()})
    return {"name": charges.quota.meta.name, "hard": hard, **{s: quantities(charges.used(s)) for s in STAGES}}


def render_csv(deployed_namespaces: Sequence[DeployedNamespace]) -> str:
    """One row for each workload, in cores and bytes, so that a spreadsheet can add them up."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    figure_names = [f"{stage}.{key}" for stage in ("pod", *STAGES) for key in figures.MAIN_KEYS]
    names = ("namespace", "units", "kind", "name", "qos", "refused", "unbounded")
    writer.writerow([*names, *(f"{stage}.pods" for stage in STAGES), *figure_names])
    for deployed in deployed_namespaces:
        for admitted in deployed.workloads:
            words = (deployed.name or "", figures.origin(deployed), admitted.meta.kind, admitted.meta.name)
            facts = ("" if admitted.is_unknown else admitted.qos, str(not admitted.creates_pods).lower())
            sums = (admitted.charge, *(usage([admitted], stage) for stage in STAGES))
            numbers = (_number(used.get(key)) for used in sums for key in figures.MAIN_KEYS)
            pods = (count if admitted.creates_pods else 0 for count in admitted.counts)
            writer.writerow([*map(spreadsheet, words), *facts, " ".join(unbounded(admitted.pod)), *pods, *numbers])
    return buffer.getvalue()


def _number(quantity: Quantity | None) -> str:
    """What is not set stays empty: a limit of 0 would read as the opposite."""
    return "" if quantity is None else decimal(quantity.nanos, NANO, 3)
