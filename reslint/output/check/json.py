"""Findings as JSON."""

from collections import Counter

from reslint.finding import Finding
from reslint.output.check.formats import Presentation
from reslint.output.json_data import VERSION, dump, location
from reslint.output.printout import Printout
from reslint.reports.check.records import CheckReport


def render(report: CheckReport, _presentation: Presentation) -> Printout:
    findings = report.findings
    levels = Counter(finding.severity for finding in findings)
    summary = {
        "files": report.counts.files,
        "workloads": report.counts.workloads,
        "not_checked": report.counts.not_checked,
        "errors": levels["error"],
        "warnings": levels["warning"],
        "notes": levels["note"],
        "suppressed": report.counts.suppressed,
        "partial": report.counts.partial,
        "baselined": report.counts.baselined,
        "stale": len(report.stale),
        "fixed": report.counts.fixed,
    }
    listed = list(map(_finding, findings, report.fingerprints))
    return dump({"version": VERSION, "findings": listed, "summary": summary, "stale": report.stale})


def _finding(finding: Finding, fingerprint: str) -> dict[str, object]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.full_message,
        "help": finding.help,
        "fingerprint": fingerprint,
        "location": location(finding.span),
        "related": [{"message": one.message, "location": location(one.span)} for one in finding.related],
        "object": finding.object._asdict() if finding.object else None,
        "units": finding.units,
        "assumes": finding.assumes,
        "template": finding.template,
        "fix": finding.fix._asdict() if finding.fix else None,
    }
