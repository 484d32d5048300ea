"""The words of a diagnostic and of a code action."""

from reslint.finding import Finding
from reslint.output.escape import printable
from reslint.phrases import listing_of_some
from reslint.reports.editor.records import Remedy


def diagnostic_message(finding: Finding) -> str:
    """The first line stands beside the code in many editors, so it holds the message alone."""
    lines = [finding.full_message]
    if finding.origin and finding.origin.is_rendered and finding.units:
        lines.append(f"in: {listing_of_some(finding.units, 3)}" + (f" ({finding.object})" if finding.object else ""))
    if finding.help:
        lines.append(f"help: {finding.help}")
    return "\n".join(map(printable, lines))


def remedy_title(remedy: Remedy, finding: Finding, line: str) -> str:
    """`line` is the text of the line that the remedy changes."""
    if remedy.kind == "suppression":
        return f"Suppress {finding.rule} here"
    old = line[remedy.span.column - 1 : remedy.span.end_column - 1]
    doubt = " (check that this is meant)" if remedy.kind == "unsafe-fix" else ""
    return printable(f"Change {old} to {remedy.text}{doubt}")
