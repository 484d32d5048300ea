"""How many findings each rule has."""

from collections import Counter
from typing import NamedTuple

from reslint.finding import RANK, Level
from reslint.output.check.summary import summary, summary_data
from reslint.output.json_data import VERSION, dump
from reslint.output.printout import Printout
from reslint.output.style import paint
from reslint.reports.check.records import CheckReport


class RuleCount(NamedTuple):
    rule: str
    severity: Level
    findings: int


def count_by_rule(report: CheckReport) -> list[RuleCount]:
    """The gravest first, and then the commonest."""
    counts = Counter((finding.rule, finding.severity) for finding in report.findings)
    listed = (RuleCount(rule, severity, number) for (rule, severity), number in counts.items())
    return sorted(listed, key=lambda one: (-RANK[one.severity], -one.findings, one.rule))


def count_lines(report: CheckReport, colour: bool) -> list[str]:
    counts = count_by_rule(report)
    width = max((len(f"{one.findings:,}") for one in counts), default=0)
    return [
        f"{one.findings:>{width + 2},}  {paint(f'{one.severity:7}', one.severity, colour)}  {one.rule}"
        for one in counts
    ]


def render_text(report: CheckReport, colour: bool) -> Printout:
    lines = [*count_lines(report, colour), paint(summary(report), "bold", colour), ""]
    return Printout("\n".join(lines), "coloured" if colour else "text")


def render_json(report: CheckReport) -> Printout:
    counts = [{"rule": one.rule, "severity": one.severity, "count": one.findings} for one in count_by_rule(report)]
    return dump({"version": VERSION, "statistics": counts, "summary": summary_data(report)})
