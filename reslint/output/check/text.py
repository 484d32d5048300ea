"""Findings with their source, for people."""

import unicodedata
from collections.abc import Iterator

from reslint.finding import Finding
from reslint.output.check.formats import Presentation
from reslint.output.check.summary import summary
from reslint.output.escape import printable, without_inline_commands
from reslint.output.paths import shown
from reslint.output.printout import Printout
from reslint.output.style import paint
from reslint.reports.check.records import CheckReport
from reslint.span import Span

_WIDEST_EXCERPT = 100
_MOST_UNITS = 6


def render(report: CheckReport, presentation: Presentation) -> Printout:
    colour = presentation.colour
    printer = _Printer(report, colour)
    findings = report.findings
    lines = [line for finding in findings for line in (*printer.finding(finding), "")]
    return Printout("\n".join([*lines, paint(summary(report), "bold", colour), ""]), "coloured" if colour else "text")


def _width(text: str) -> int:
    """In the cells of a terminal."""
    if text.isascii():
        return len(text)
    visible = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in ("W", "F") else 1 for c in visible)


class _Printer:
    def __init__(self, report: CheckReport, colour: bool) -> None:
        self._report = report
        self._colour = colour

    def _paint(self, text: str, style: str) -> str:
        return paint(text, style, self._colour)

    def _place(self, span: Span) -> str:
        return printable(f"{shown(self._report.root, span.path)}:{span.line}:{span.column}")

    def finding(self, finding: Finding) -> Iterator[str]:
        spans = (finding.span, *(related.span for related in finding.related))
        margin = " " * max(2, *(len(str(span.line)) for span in spans))
        heading = self._paint(f"{finding.severity}[{finding.rule}]", finding.severity)
        yield heading + self._paint(f": {printable(finding.message)}", "bold")
        about = f"   {printable(str(finding.object))}" if finding.object else ""
        yield f"{margin}{self._paint('-->', 'frame')} {self._place(finding.span)}{about}"
        yield from self._excerpt(finding.span, margin, "^", finding.severity, "")
        for related in finding.related:
            yield f"{margin}{self._paint(':::', 'frame')} {self._place(related.span)}"
            yield from self._excerpt(related.span, margin, "-", "frame", printable(related.message))
        footnotes = [("note", note) for note in finding.notes]
        if units := self._units(finding):
            footnotes.append(("in", units))
        for name, text in (*footnotes, *([("help", finding.help)] if finding.help else [])):
            yield f"{margin} {self._paint('=', 'frame')} {self._paint(name, 'bold')}: {printable(text)}"

    @staticmethod
    def _units(finding: Finding) -> str:
        """The overlays and values files, unless the unit is only the file's own folder."""
        units = finding.units
        if units in ((), ("-",), (finding.span.path.rpartition("/")[0] or ".",)):
            return ""
        more = len(units) - _MOST_UNITS
        return ", ".join(units[:_MOST_UNITS]) + (f" and {more} more" if more > 0 else "")

    def _excerpt(self, span: Span, margin: str, mark: str, style: str, label: str) -> Iterator[str]:
        line = self._report.source_lines[span.path, span.line]
        bar = self._paint("|", "frame")
        if not line.strip():
            if label:
                yield f"{margin} {bar} {label}"
            return
        start = span.column - 1
        end = span.end_column - 1 if span.end_line == span.line else len(line)
        # A minified file is one line. Each part is escaped before it is measured, so that the marks line up.
        left = max(start - 40, 0) if end > _WIDEST_EXCERPT else 0
        right = left + _WIDEST_EXCERPT
        before, marked, after = (
            without_inline_commands(printable(part.replace("\t", " ")))
            for part in (line[left:start], line[start : min(end, right)], line[end:right])
        )
        before, after = "…" * (left > 0) + before, after + "…" * (len(line) > right)
        yield f"{margin} {bar}"
        yield f"{self._paint(str(span.line).rjust(len(margin)), 'frame')} {bar} {before}{marked}{after}".rstrip()
        underline = f"{mark * max(_width(marked), 1)} {label}".rstrip()
        yield f"{margin} {bar} {' ' * _width(before)}{self._paint(underline, style)}"
