"""Findings for people. A long list scrolls by, so it ends with what matters most."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from reslint.finding import RANK, Finding
from reslint.lazy import LazyModule
from reslint.output.check.excerpts import FindingPrinter
from reslint.output.check.formats import Presentation
from reslint.output.check.summary import summary
from reslint.output.printout import Printout
from reslint.reports.check.records import CheckReport
from reslint.span import STDIN

if TYPE_CHECKING:
    from reslint.output.check import statistics
else:
    statistics = LazyModule("reslint.output.check.statistics")

# Up to this many findings are simply listed, in the order of their places.
_FEW = 15
# A rule with more findings than this is repetitive: one is shown in full, and some more by their places.
_MOST_IN_FULL = 10
_MOST_PLACES = {"error": 20, "warning": 5, "note": 2}
_BASELINE = (
    "To report only new findings from now on, run `reslint check --write-baseline .reslint-baseline.json` "
    "and name that file under `baseline` in the config."
)


def render(report: CheckReport, presentation: Presentation) -> Printout:
    printer = FindingPrinter(report, presentation)
    if len(report.findings) <= _FEW:
        lines = [line for finding in report.findings for line in (*printer.finding(finding), "")]
    else:
        lines = list(_many(report, printer, presentation))
    lines += printer.sentence("", "", summary(report), "bold", indent=0)
    return Printout("\n".join([*lines, ""]), "coloured" if presentation.colour else "text")


def _many(report: CheckReport, printer: FindingPrinter, presentation: Presentation) -> Iterator[str]:
    by_rule: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in report.findings:
        by_rule[finding.severity, finding.rule].append(finding)
    # Errors come last, and within a level the rarest rule.
    for same in sorted(by_rule.values(), key=lambda same: (RANK[same[0].severity], -len(same), same[0].rule)):
        if len(same) > _MOST_IN_FULL and not presentation.verbose:
            yield from (*_group(same, printer), "")
        else:
            yield from (line for finding in same for line in (*printer.finding(finding), ""))
    yield from (*statistics.count_lines(report, presentation.colour), "")
    if not report.counts.baselined and any(finding.span.path != STDIN for finding in report.findings):
        yield from printer.sentence("", "", _BASELINE, indent=0)


def _group(findings: Sequence[Finding], printer: FindingPrinter) -> Iterator[str]:
    first, *others = findings
    listed = others[: _MOST_PLACES[first.severity]]
    yield from printer.finding(first)
    yield printer.paint(f"   = {len(others):,} more of {first.rule}:", "bold")
    for finding in listed:
        about = str(finding.object or "")
        differs = finding.message if finding.message != first.message else ""
        rest = ": ".join(filter(None, (about, differs)))
        yield from printer.sentence(f"     {printer.place(finding.span)}", "", f"  {rest}".rstrip(), indent=7)
    if len(listed) < len(others):
        yield f"     … and {len(others) - len(listed):,} more; --verbose shows all."
