"""One line for each finding, as compilers print them."""

from reslint.finding import Finding
from reslint.output.check.formats import Presentation
from reslint.output.check.summary import summary
from reslint.output.escape import printable
from reslint.output.paths import shown
from reslint.output.printout import Printout
from reslint.output.style import paint
from reslint.reports.check.records import CheckReport


def one_line(finding: Finding) -> str:
    """The message, with its object."""
    return finding.full_message + (f" [{finding.object}]" if finding.object else "")


def details(finding: Finding) -> list[str]:
    """The related places and the help, for formats that have room for more lines but none for excerpts."""
    lines = [f"{one.span.path}:{one.span.line}: {one.message}" for one in finding.related]
    return [*lines, f"help: {finding.help}"] if finding.help else lines


def render(report: CheckReport, presentation: Presentation) -> Printout:
    colour = presentation.colour
    findings = report.findings
    lines = [
        f"{printable(shown(report.root, f.span.path))}:{f.span.line}:{f.span.column}: "
        f"{paint(f'{f.severity}[{f.rule}]', f.severity, colour)}: {printable(one_line(f))}"
        for f in findings
    ]
    return Printout("\n".join([*lines, summary(report), ""]), "coloured" if colour else "text")
