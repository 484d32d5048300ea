"""`budget` for people, in a terminal and as Markdown."""

from collections.abc import Iterator

from reslint.kube.quantity import ZERO, Quantity
from reslint.kube.resources import COMPUTE, CPU, MEMORY
from reslint.output import markdown_table
from reslint.output.budget.words import heading, origin, percent
from reslint.output.escape import markdown
from reslint.output.printout import Printout
from reslint.output.views import ViewPart, bar, bullet, indented, show, table, text
from reslint.phrases import amount, listing, listing_of_some, noun
from reslint.reports.budget.records import (
    MAIN_KEYS,
    BudgetReport,
    NamespaceBudget,
    QuotaBudget,
    WorkloadBudget,
    summed_keys,
)

_NONE = "No workloads were found."
_STAGES = ("at rest", "scaled up", "in rollouts")
_WORKLOAD_HEADINGS = ("workload", "pods", "CPU each", "memory each", "CPU", "memory")
_LEGEND = (
    "pods: at rest / scaled up / in rollouts, with every workload rolling at once.",
    "each: request / limit of one pod; + where some container has no limit.",
    "CPU, memory: what the pods at rest request together.",
)


def _each(workload: WorkloadBudget, key: str) -> str:
    side, _, resource = key.partition(".")
    if key in workload.unknown:
        return "?"
    if not (found := workload.pod.get(key)):
        return "-"
    return amount(key, found) + ("+" if side == "limits" and resource in workload.unbounded else "")


def _workload_row(workload: WorkloadBudget) -> tuple[str, ...]:
    counts, used = workload.pods, workload.charges.steady
    pods = "/".join(map(str, counts)) if counts.peak != counts.steady else str(counts.steady)
    return (
        f"{workload.ref.kind} {workload.ref.name}",
        "refused" if workload.is_refused else pods,
        *(f"{_each(workload, f'requests.{name}')}/{_each(workload, f'limits.{name}')}" for name in COMPUTE),
        *(amount(key, used[key]) if used.get(key) else "-" for key in MAIN_KEYS[:2]),
    )


def _sum_rows(namespace: NamespaceBudget) -> list[tuple[str, ...]]:
    stages = namespace.charges
    return [(key, *(amount(key, used.get(key, ZERO)) for used in stages)) for key in summed_keys(stages.peak)]


def _quota_rows(quota: QuotaBudget) -> Iterator[tuple[str, Quantity, list[Quantity]]]:
    return ((key, quota.hard[key], [used[key] for used in quota.charges]) for key in quota.charges.steady)


def _quota_title(quota: QuotaBudget) -> str:
    return f"ResourceQuota {quota.name}" + (f" ({', '.join(quota.scopes)})" if quota.scopes else "")


def _overview(namespace: NamespaceBudget) -> Iterator[str]:
    if classes := [f"{count:,} {name}" for name, count in namespace.qos.items() if count]:
        yield f"QoS classes at rest: {', '.join(classes)}."
    if ratios := [f"{ratio:.12g}× for {noun(resource)}" for resource, ratio in namespace.limit_ratios.items()]:
        yield f"Limits over requests, in limited pods: {listing(ratios)}."
    free = namespace.unbounded
    groups = {"CPU and memory": free[CPU]} if free[CPU] == free[MEMORY] else {noun(r): free[r] for r in COMPUTE}
    for what, names in groups.items():
        if len(names) == len(namespace.workloads) > 1:
            yield f"Unbounded in {what}: every workload."
        elif names:
            yield f"Unbounded in {what}: {listing_of_some(names, 6)}."


def render_text(report: BudgetReport, colour: bool) -> Printout:
    parts = [part for namespace in report.namespaces for part in _namespace_of_budget(namespace)]
    return show([*parts, *(text(line, "dim") for line in _LEGEND)] if parts else [text(_NONE)], colour)


def _namespace_of_budget(namespace: NamespaceBudget) -> Iterator[ViewPart]:
    yield text(heading(namespace.ref), "bold") + text(f"  from {origin(namespace.ref)}", "dim")
    yield indented(table(_WORKLOAD_HEADINGS, map(_workload_row, namespace.workloads), right=range(1, 6)))
    yield ""
    yield indented(table(("sum", *_STAGES), _sum_rows(namespace), right=range(1, 4)))
    for quota in namespace.quotas:
        rows = []
        for key, hard, stages in _quota_rows(quota):
            for index, (stage, used) in enumerate(zip(_STAGES, stages, strict=True)):
                if not index or used != stages[index - 1]:
                    share = text(percent(used, hard), "red" if used > hard else "")
                    of = f"{amount(key, used)} of {amount(key, hard)}"
                    rows.append(("" if index else key, stage, of, bar(used.nanos, hard.nanos), share))
        if rows:
            yield ""
            yield indented(text(_quota_title(quota), "bold"))
            yield indented(table(("",) * 5, rows, right=(2, 3, 4)))
    yield ""
    yield from map(bullet, _overview(namespace))
    yield from (bullet(line, "yellow") for line in (*namespace.troubles, *namespace.caveats))
    yield ""


def render_markdown(report: BudgetReport) -> Printout:
    lines = []
    for namespace in report.namespaces:
        lines += [f"### {markdown(heading(namespace.ref))}", "", f"From {markdown(origin(namespace.ref))}.", ""]
        lines += markdown_table.table(_WORKLOAD_HEADINGS, list(map(_workload_row, namespace.workloads)), None)
        lines += markdown_table.table(("sum", *_STAGES), _sum_rows(namespace))
        for quota in namespace.quotas:
            rows = [
                (key, amount(key, hard), *(f"{amount(key, used)} = {percent(used, hard)}" for used in stages))
                for key, hard, stages in _quota_rows(quota)
            ]
            lines += markdown_table.table((_quota_title(quota), "hard", *_STAGES), rows)
        lines += [
            *(f"- {markdown(line)}" for line in (*_overview(namespace), *namespace.troubles, *namespace.caveats)),
            "",
        ]
    return Printout("\n".join([*lines, " ".join(_LEGEND) if lines else _NONE, ""]))
