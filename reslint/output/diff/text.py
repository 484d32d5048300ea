"""`diff` for people."""

from reslint.output.diff import words
from reslint.output.printout import Printout
from reslint.output.views import ViewPart, indented, show, table, text
from reslint.reports.diff.records import DiffReport


def render_text(report: DiffReport, colour: bool) -> Printout:
    parts: list[ViewPart] = []
    for workload in report.workloads:
        prefix = "" if workload.status == "changed" else f"{workload.status}, "
        change = words.requests_change(workload.delta, words.SAME_REQUESTS)
        parts.append(text(f"{words.workload_title(workload)}: {prefix}{change}", "bold"))
        rows = [(name, before, "→" if before and after else "", after) for name, before, after in words.facts(workload)]
        parts += [indented(table(("",) * 4, rows, right=[1])), ""] if rows else [""]
    for namespace in words.worth_showing(report):
        parts.append(text(words.namespace_title(namespace), "bold"))
        parts += [indented(table(words.QUOTA_HEADINGS, words.quota_rows(namespace))), ""] if namespace.quotas else [""]
    return show([*parts, text(words.headline(report), "bold")], colour)
