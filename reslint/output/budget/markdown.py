"""`budget` as Markdown, whole."""

from reslint.output.budget import tables
from reslint.output.budget.words import heading, origin, percent
from reslint.output.escape import markdown
from reslint.output.markdown_table import table
from reslint.output.printout import Printout
from reslint.phrases import amount
from reslint.reports.budget.records import BudgetReport, NamespaceBudget


def render_markdown(report: BudgetReport) -> Printout:
    if not report.namespaces:
        return Printout(f"{tables.NOTHING}\n")
    lines = []
    for total in report.totals:
        lines += [f"**{markdown(tables.total_sentence(total))}**", ""]
        if total.workloads > len(total.largest):
            lines += table(("largest consumers", *tables.CONSUMER_HEADINGS[1:]), tables.consumer_rows(total))
    if verdict := tables.verdict(report):
        lines += [markdown(verdict), ""]
    for namespace in report.namespaces:
        lines += _namespace(namespace)
    return Printout("\n".join([*lines, " ".join(tables.LEGEND), ""]))


def _namespace(namespace: NamespaceBudget) -> list[str]:
    lines = [f"### {markdown(heading(namespace.ref))}", "", f"From {markdown(origin(namespace.ref))}.", ""]
    lines += table(tables.WORKLOAD_HEADINGS, list(map(tables.workload_row, namespace.workloads)), None)
    lines += table(("sum", *tables.STAGE_NAMES), tables.sum_rows(namespace) if namespace.workloads else [])
    for quota in namespace.quotas:
        rows = [
            (key, amount(key, hard), *(f"{amount(key, used)} = {percent(used, hard)}" for used in stages))
            for key, hard, stages in tables.quota_rows(quota)
        ]
        lines += table((tables.quota_title(quota), "hard", *tables.STAGE_NAMES), rows)
    remarks = (*tables.overview(namespace), *namespace.troubles, *namespace.caveats)
    return [*lines, *(f"- {markdown(remark)}" for remark in remarks), ""]
