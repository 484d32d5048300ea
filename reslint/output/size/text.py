"""`size` for people."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from reslint.checks.usage import used_text
from reslint.engine.analysis import Analysis
from reslint.kube.quantity import ZERO, Quantity
from reslint.kube.resources import COMPUTE, CPU, MANIFEST, SIDES, Side
from reslint.output.printout import Printout
from reslint.output.size.wording import THIN, about, is_thin, left_alone, samples
from reslint.output.views import bar, indented, show, table, text, unit_label
from reslint.phrases import amount, counted, field_name, noun, shown
from reslint.sizing.model import Problem
from reslint.sizing.recommend import Resize
from reslint.sizing.report import Sized, SizeReport, Total
from reslint.workspace.repository import Repository

if TYPE_CHECKING:
    from reslint.sizing.rewrite import Rewrite

_HEADINGS = ("", "now", "used", "recommended", "used of now", "samples")
_WIDTHS = (14, 7, 7, 11, 16, 10)
_MOST_LISTED = 10


def render_text(analysis: Analysis, report: SizeReport, rewritten: "Rewrite | None", colour: bool) -> Printout:
    sections = [list(_workload(same, analysis.repository)) for same in _folded(report.workloads)]
    if not sections:
        sections.append([text("The usage says nothing about these workloads.")])
    sections += map(_total, report.totals)
    sections.append([_problem(problem, about(problem)) for problem in report.problems])
    sections.append(list(_legend(report)))
    sections.append(list(_not_matched(report)))
    if rewritten:
        sections.append(list(_written(rewritten, analysis.repository)))
    return show([part for section in filter(None, sections) for part in ("", *section)][1:], colour)


def _remark(label: str, message: str, style: str = "") -> Table:
    """With the later lines indented under the first."""
    return table(("", ""), [(text(label, style), message)], right=[0])


def _problem(problem: Problem, message: str) -> Table:
    return _remark("breaks:", message, "bold red") if problem.blocks else _remark("warning:", message, "yellow")


def _folded(workloads: Sequence[Sized]) -> list[list[Sized]]:
    """A workload that several overlays leave alike is shown once."""
    same: dict[object, list[Sized]] = defaultdict(list)
    for sized in workloads:
        figures = tuple((r[1:], r.measured, *(str(r.now(side)) for side in SIDES)) for r in sized.resizes)
        remarks = (*sized.skipped, *sized.effects, *map(str, sized.problems))
        same[sized.admitted.ref, sized.admitted.counts.steady, figures, remarks].append(sized)
    return list(same.values())


def _workload(same: Sequence[Sized], repository: Repository) -> Iterator[RenderableType]:
    sized, admitted = same[0], same[0].admitted
    where = unit_label(admitted) or repository.shown(admitted.source.path)
    if len(same) > 1:
        where += f" and {len(same) - 1} more"
    title = text(str(admitted.ref), "bold")
    yield title + text(f"  {counted(admitted.counts.steady, 'pod')}, {where}", "dim")
    by_container: dict[str, list[Resize]] = defaultdict(list)
    for resize in sized.resizes:
        by_container[resize.container].append(resize)
    for name, resizes in by_container.items():
        is_long = len(name) > _WIDTHS[0]
        if is_long:
            yield indented(text(name))
        rows = table(("" if is_long else name, *_HEADINGS[1:]), _rows(resizes), right=(1, 2, 3, 5))
        rows.columns[0].header_style = "not dim"
        for column, width in zip(rows.columns, _WIDTHS, strict=True):
            column.min_width = width
        yield indented(rows)
    for container, resource, reason in sized.skipped:
        yield indented(_remark("note:", f"the {noun(resource)} of {container} is not sized: {reason}", "cyan"))
    for effect in sized.effects:
        yield indented(_remark("note:", effect.message, "cyan"))
    for problem in sized.problems:
        is_ambiguous = problem.container and len(admitted.pod.containers) > 1
        yield indented(_problem(problem, f"{problem.container}: {problem}" if is_ambiguous else str(problem)))


def _rows(resizes: Sequence[Resize]) -> Iterator[tuple[str | Text, ...]]:
    for resize in resizes:
        for side in SIDES:
            if resize.now(side) or resize.wanted(side) is not None:
                yield _row(resize, side)


def _row(resize: Resize, side: Side) -> tuple[str | Text, ...]:
    resource, now, wanted = resize.resource, resize.now(side), resize.wanted(side)
    # A limit is met by the peak.
    used = Quantity.of_milli(max(resize.measured.cpu)) if (side, resource) == ("limits", CPU) else resize.used
    is_same = now is not None and now.quantity == wanted
    evidence = "VPA" if resource in resize.measured.estimated else f"{samples(resize):,}{' (thin)' * is_thin(resize)}"
    share = Text("")
    if now and now.quantity:
        percent = (used.nanos * 200 + now.quantity.nanos) // (2 * now.quantity.nanos)
        share = bar(used.nanos, now.quantity.nanos, 10) + text(f"{percent:5}%" if percent < 10**4 else "")
    return (
        field_name(f"{side}.{resource}"),
        "-" if now is None else shown(resource, now) if now.origin == MANIFEST else f"({shown(resource, now)})",
        used_text(resource, used),
        text("same", "dim") if is_same else text(str(wanted), "bold"),
        share,
        text(evidence if side == "requests" else "", "yellow" if is_thin(resize) else ""),
    )


def _total(total: Total) -> list[RenderableType]:
    rows = []
    for resource in COMPUTE:
        now, recommended = total.now[resource], total.recommended[resource]
        difference = amount(resource, max(now, recommended) - min(now, recommended))
        outcome = f"frees {difference}" if recommended < now else f"needs {difference} more"
        figures = (amount(resource, figure) if figure != ZERO else "0" for figure in (now, recommended))
        rows.append((f"{noun(resource)} requests", *figures, "no change" if now == recommended else outcome))
    title = text("Total", "bold") + text(
        f"  {', '.join(filter(None, (counted(total.pods, 'pod'), total.label)))}", "dim"
    )
    return [title, indented(table(("", "now", "recommended", ""), rows, right=(1, 2)))]


def _legend(report: SizeReport) -> Iterator[RenderableType]:
    resizes, policy = report.resizes, report.policy
    if not resizes:
        return
    legend = (
        f"used: percentile {policy.cpu_percentile:g} for a CPU request, and otherwise the peak. "
        f"Memory gets {policy.memory_headroom:g}% on top."
    )
    if any((now := resize.now(side)) and now.origin != MANIFEST for resize in resizes for side in SIDES):
        legend += " A value in brackets is a default."
    if any(resize.resource in resize.measured.estimated for resize in resizes):
        legend += " VPA: an autoscaler's target stands in for the use."
    yield text(legend, "dim")
    if any(map(is_thin, resizes)):
        yield text(f"{THIN[0].upper()}{THIN[1:]}.", "yellow")


def _some(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {rest:,} more (--format json lists all)" if rest > 0 else "")


def _not_matched(report: SizeReport) -> Iterator[RenderableType]:
    by_reason = defaultdict(list)
    for owner, reason, container in report.unmatched:
        by_reason[reason].append(f"{owner} ({container})" if container else str(owner))
    for reason, names in by_reason.items():
        yield text("Not matched", "bold") + text(f": {reason}")
        yield indented(text(_some(names)))
    if report.unmeasured:
        yield text("Not measured", "bold")
        yield indented(text(_some(list(dict.fromkeys(str(admitted.ref) for admitted in report.unmeasured)))))


def _written(rewritten: "Rewrite", repository: Repository) -> Iterator[RenderableType]:
    if rewritten.changes:
        yield text(f"Changed {counted(len(rewritten.changes), 'file')}", "bold")
        yield from (indented(text(repository.shown(change.path))) for change in rewritten.changes)
    else:
        yield text("Changed nothing", "bold")
    for sentence in left_alone(rewritten):
        yield _remark("left:", sentence, "yellow")
