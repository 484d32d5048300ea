"""`units` for people."""

from collections.abc import Sequence
from itertools import groupby

from reslint.output.paths import place
from reslint.output.printout import Printout
from reslint.output.views import ViewSection, indented, show, table, text
from reslint.phrases import counted
from reslint.reports.units.records import UnitsReport, UnitSummary


def render_text(report: UnitsReport, colour: bool) -> Printout:
    return show(_sections(report), colour)


def _sections(report: UnitsReport) -> ViewSection:
    environments = {unit.environment for unit in report.units} - {None}
    yield text(_headline(report.units, len(environments)), "bold")
    for environment, units in groupby(report.units, lambda unit: unit.environment):
        yield text("")
        if environments:
            yield text(f"Environment {environment}" if environment else "In no environment", "bold")
        yield indented(table(("Unit", "Tool", "Namespace", "Workloads"), map(_row, units), right=[3]))
    # A unit that fails in several environments fails for the same reason.
    problems = {(unit.name, unit.span, unit.why): None for unit in report.units if unit.why}
    if problems:
        yield text("")
        yield text("Not judged", "bold")
    for name, span, why in problems:
        yield indented(text(f"{name} ({place(report.coverage.root, span)})" if span else name))
        yield indented(text(why or "", "dim"), 4)


def _headline(units: Sequence[UnitSummary], environments: int) -> str:
    if not units:
        return "These paths deploy nothing that reslint knows."
    where = f" in {counted(environments, 'environment')}" if environments else ""
    workloads = counted(sum(unit.workloads for unit in units), "workload")
    missing = sum(not unit.is_rendered for unit in units)
    outcome = f"{missing:,} not judged" if missing else "all judged"
    return f"{counted(len(units), 'unit')}{where}, with {workloads}; {outcome}."


def _row(unit: UnitSummary) -> tuple[str, str, str, str]:
    count = f"{unit.workloads:,}" if unit.is_rendered or unit.workloads else "not judged"
    return unit.name, unit.tool, unit.namespace or "", count
