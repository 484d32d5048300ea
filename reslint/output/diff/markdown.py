"""`diff` as Markdown, for a comment on a pull request."""

from reslint.output.diff import words
from reslint.output.escape import markdown
from reslint.output.markdown_table import table
from reslint.output.printout import Printout
from reslint.reports.diff.records import DiffReport


def render_markdown(report: DiffReport) -> Printout:
    rows = [
        (
            words.workload_title(workload),
            workload.status,
            "; ".join(f"{name} {' → '.join(filter(None, values))}" for name, *values in words.facts(workload)),
            words.requests_change(workload.delta),
        )
        for workload in report.workloads
    ]
    lines = ["### CPU and memory", "", f"**{markdown(words.headline(report))}**", ""]
    lines += table(("workload", "", "each pod", "requests at rest"), rows, 30_000)
    sums = [
        (words.namespace_title(namespace), *row)
        for namespace in words.worth_showing(report)
        for row in words.quota_rows(namespace) or [("",) * 4]
    ]
    lines += table(("namespace", *words.QUOTA_HEADINGS), sums, 20_000)
    lines += table(("not compared", "why"), [(span.path, why) for span, why in report.coverage.not_checked], 10_000)
    return Printout("\n".join(lines))
