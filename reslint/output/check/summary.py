"""The last line of a report."""

from collections import Counter

from reslint.phrases import counted, listing
from reslint.reports.check.records import CheckReport


def summary(report: CheckReport) -> str:
    findings, counts = report.findings, report.counts
    levels = Counter(finding.severity for finding in findings)
    found = listing(counted(levels[level], level) for level in ("error", "warning", "note") if levels[level])
    asides = [
        f"{count:,} {what}"
        for count, what in ((counts.fixed, "fixed"), (counts.suppressed, "suppressed"), (counts.baselined, "not new"))
        if count
    ]
    if fixable := sum(1 for finding in findings if finding.fix and finding.fix.safe):
        asides.append(f"{fixable:,} fixable with --fix")
    outcome = (found or "no findings") + (f" ({', '.join(asides)})" if asides else "")
    checked = f"Checked {counted(counts.files, 'file')} and {counted(counts.workloads, 'workload')}"
    if counts.partial:
        checked += f", {counts.partial:,} more only for values"
    return f"{checked}; {counts.not_checked:,} not checked: {outcome}."
