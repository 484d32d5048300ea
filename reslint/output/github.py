"""Annotations for GitHub Actions, as workflow commands."""

from reslint.engine.report import Report
from reslint.finding import RANK, Finding
from reslint.output.concise import one_line
from reslint.output.escape import printable, without_commands
from reslint.output.summary import summary

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}


def _data(text: str) -> str:
    return printable(text).replace("%", "%25").replace("##[", "##\\[")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def _command(finding: Finding) -> str:
    span = finding.span
    properties = {"file": span.path, "line": span.line, "endLine": span.end_line}
    if span.line == span.end_line:
        properties |= {"col": span.column, "endColumn": span.end_column}
    properties["title"] = f"reslint ({finding.rule})"
    # The log shows only the message, so the place is repeated there.
    lines = [f"{span.path}:{span.line}:{span.column}: {one_line(finding)}"]
    lines += (f"{one.span.path}:{one.span.line}: {one.message}" for one in finding.related)
    if finding.help:
        lines.append(f"help: {finding.help}")
    listed = ",".join(f"{name}={_property(str(value))}" for name, value in properties.items())
    return f"::{_COMMANDS[finding.severity]} {listed}::{'%0A'.join(map(_data, lines))}"


def render(report: Report) -> str:
    findings = report.findings
    # A step shows only its first ten annotations of each level.
    commands = map(_command, sorted(findings, key=lambda finding: -RANK[finding.severity]))
    return "\n".join([*commands, without_commands(summary(report, findings)), ""])
