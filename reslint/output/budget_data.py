"""`budget` for programs: JSON and CSV."""

import csv
import io
from collections.abc import Sequence

from reslint.checks.wording import decimal
from reslint.engine.analysis import Analysis
from reslint.kube.cgroup import unbounded
from reslint.kube.quantity import NANO, ZERO, Quantity
from reslint.output import budget_figures as figures
from reslint.output.escape import spreadsheet
from reslint.output.json_data import VERSION, dump, not_checked, quantities
from reslint.sources.applied import Applied
from reslint.sources.namespaces import STAGES, Account, Tenancy, usage


def render_json(analysis: Analysis) -> str:
    namespaces = list(map(_namespace, analysis.tenancies))
    return dump({"version": VERSION, "namespaces": namespaces, "not_checked": not_checked(analysis.unchecked())})


def _namespace(tenancy: Tenancy) -> dict[str, object]:
    return {
        "name": tenancy.name,
        "units": [unit.name for unit in tenancy.units],
        "variant": tenancy.variant,
        **{stage: quantities({"pods": ZERO} | usage(tenancy.workloads, stage)) for stage in STAGES},
        "workloads": [_workload(applied, rollout) for applied, rollout in figures.rollouts(tenancy).items()],
        "quotas": list(map(_quota, tenancy.accounts)),
        "limit_ratio": {resource: float(ratio) for resource, ratio in figures.limit_ratios(tenancy).items()},
        "unbounded": figures.unbounded_workloads(tenancy),
        "qos": figures.qos_counts(tenancy),
        "remarks": figures.remarks(tenancy),
    }


def _workload(applied: Applied, rollout: str) -> dict[str, object]:
    return {
        "kind": applied.meta.kind,
        "name": applied.meta.name,
        "unit": applied.unit.name,
        "refused": not applied.creates_pods,
        "qos": None if applied.is_unknown else applied.qos,
        "pods": applied.counts._asdict(),
        "pod": quantities(applied.charge),
        **{stage: quantities(usage([applied], stage)) for stage in STAGES},
        "rollout": rollout if applied.creates_pods else None,
    }


def _quota(account: Account) -> dict[str, object]:
    hard = quantities({key: value.quantity for key, value in account.quota.hard.items()})
    return {"name": account.quota.meta.name, "hard": hard, **{s: quantities(account.used(s)) for s in STAGES}}


def render_csv(tenancies: Sequence[Tenancy]) -> str:
    """One row for each workload, in cores and bytes, so that a spreadsheet can add them up."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    figure_names = [f"{stage}.{key}" for stage in ("pod", *STAGES) for key in figures.MAIN_KEYS]
    names = ("namespace", "units", "kind", "name", "qos", "refused", "unbounded")
    writer.writerow([*names, *(f"{stage}.pods" for stage in STAGES), *figure_names])
    for tenancy in tenancies:
        for applied in tenancy.workloads:
            words = (tenancy.name or "", figures.origin(tenancy), applied.meta.kind, applied.meta.name)
            facts = ("" if applied.is_unknown else applied.qos, str(not applied.creates_pods).lower())
            sums = (applied.charge, *(usage([applied], stage) for stage in STAGES))
            numbers = (_number(used.get(key)) for used in sums for key in figures.MAIN_KEYS)
            pods = (count if applied.creates_pods else 0 for count in applied.counts)
            writer.writerow([*map(spreadsheet, words), *facts, " ".join(unbounded(applied.pod)), *pods, *numbers])
    return buffer.getvalue()


def _number(quantity: Quantity | None) -> str:
    """What is not set stays empty: a limit of 0 would read as the opposite."""
    return "" if quantity is None else decimal(quantity.nanos, NANO, 3)
