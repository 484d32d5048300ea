"""Findings as JSON."""

from collections import Counter

from reslint.engine.report import Report
from reslint.finding import Finding
from reslint.output.check.fingerprints import unique_fingerprints
from reslint.output.json_data import VERSION, dump, location
from reslint.output.printout import Printout


def render(report: Report) -> Printout:
    findings = report.findings
    levels = Counter(finding.severity for finding in findings)
    summary = {
        "files": report.files,
        "workloads": report.workloads,
        "not_checked": report.not_checked,
        "errors": levels["error"],
        "warnings": levels["warning"],
        "notes": levels["note"],
        "suppressed": report.suppressed,
        "partial": report.partial,
        "baselined": report.baselined,
        "stale": len(report.stale),
        "fixed": report.fixed,
    }
    listed = list(map(_finding, findings, unique_fingerprints(findings)))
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
