"""The last line of a report."""

from collections import Counter
from collections.abc import Sequence

from reslint.engine.report import Report
from reslint.finding import Finding
from reslint.phrases import counted, listing


def summary(report: Report, findings: Sequence[Finding]) -> str:
    levels = Counter(finding.severity for finding in findings)
    found = listing(counted(levels[level], level) for level in ("error", "warning", "note") if levels[level])
    asides = [
        f"{count:,} {what}"
        for count, what in ((report.fixed, "fixed"), (report.suppressed, "suppressed"), (report.baselined, "not new"))
        if count
    ]
    if fixable := sum(1 for finding in findings if finding.fix and finding.fix.safe):
        asides.append(f"{fixable:,} fixable with --fix")
    outcome = (found or "no findings") + (f" ({', '.join(asides)})" if asides else "")
    checked = f"Checked {counted(report.files, 'file')} and {counted(report.workloads, 'workload')}"
    if report.partial:
        checked += f", {report.partial:,} more only for values"
    return f"{checked}; {report.not_checked:,} not checked: {outcome}."
