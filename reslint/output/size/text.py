"""`size` for people."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.text import Text

from reslint.kube.quantity import ZERO
from reslint.kube.resources import COMPUTE, MANIFEST
from reslint.output import paths
from reslint.output.printout import Printout
from reslint.output.size.wording import THIN, about, left_alone, resources_of, unmatched_name, used_text
from reslint.output.views import ViewPart, bar, indented, show, table, text
from reslint.phrases import amount, counted, field_name, noun, shown
from reslint.reports.size.records import (
    FileChanges,
    SizedResource,
    SizedValue,
    SizedWorkload,
    SizeReport,
    SizeTotal,
    SizingProblem,
)

_HEADINGS = ("", "now", "used", "recommended", "used of now", "samples")
_WIDTHS = (14, 7, 7, 11, 16, 10)
_MOST_LISTED = 10


def render_text(report: SizeReport, colour: bool) -> Printout:
    sections = [list(_workload(same, report.coverage.root)) for same in _folded(report.workloads)]
    if not sections:
        sections.append([text("The usage says nothing about these workloads.")])
    sections += map(_total, report.totals)
    sections.append([_problem(problem, about(problem)) for problem in report.problems])
    sections.append(list(_legend(report)))
    sections.append(list(_not_matched(report)))
    if report.changes:
        sections.append(list(_written(report.changes, report.coverage.root)))
    return show([part for section in filter(None, sections) for part in ("", *section)][1:], colour)


def _remark(label: str, message: str, style: str = "") -> ViewPart:
    """With the later lines indented under the first."""
    return table(("", ""), [(text(label, style), message)], right=[0])


def _problem(problem: SizingProblem, message: str) -> ViewPart:
    return _remark("breaks:", message, "bold red") if problem.blocks else _remark("warning:", message, "yellow")


def _folded(workloads: Sequence[SizedWorkload]) -> list[list[SizedWorkload]]:
    """A workload that several overlays leave alike is shown once."""
    same: dict[object, list[SizedWorkload]] = defaultdict(list)
    for sized in workloads:
        figures = tuple((c.name, *(tuple(map(str, row)) for row in _rows(c.resources))) for c in sized.containers)
        remarks = (*sized.skipped, *sized.effects, *map(str, sized.problems))
        same[str(sized.ref), sized.pods, figures, remarks].append(sized)
    return list(same.values())


def _workload(same: Sequence[SizedWorkload], root: str) -> Iterator[ViewPart]:
    sized = same[0]
    where = paths.shown(root, sized.span.path) if sized.ref.is_plain else sized.ref.unit
    if len(same) > 1:
        where += f" and {len(same) - 1} more"
    yield text(str(sized.ref), "bold") + text(f"  {counted(sized.pods, 'pod')}, {where}", "dim")
    for name, resources, _ in sized.containers:
        is_long = len(name) > _WIDTHS[0]
        if is_long:
            yield indented(text(name))
        headings = (text("" if is_long else name), *_HEADINGS[1:])
        yield indented(table(headings, _rows(resources), right=(1, 2, 3, 5), least=_WIDTHS))
    for container, resource, reason in sized.skipped:
        yield indented(_remark("note:", f"the {noun(resource)} of {container} is not sized: {reason}", "cyan"))
    for effect in sized.effects:
        yield indented(_remark("note:", effect.message, "cyan"))
    for problem in sized.problems:
        is_ambiguous = problem.container and sized.container_count > 1
        yield indented(_problem(problem, f"{problem.container}: {problem}" if is_ambiguous else str(problem)))


def _rows(resources: Sequence[SizedResource]) -> Iterator[tuple[str | Text, ...]]:
    for sized in resources:
        for value in (sized.request, sized.limit):
            if value.now or value.recommended is not None:
                yield _row(sized, value)


def _row(sized: SizedResource, value: SizedValue) -> tuple[str | Text, ...]:
    resource, now, used, is_thin = sized.resource, value.now, value.used, sized.evidence == "thin"
    evidence = "VPA" if sized.evidence == "vpa" else f"{sized.samples:,}{' (thin)' * is_thin}"
    share = Text("")
    if now and now.quantity:
        percent = (used.nanos * 200 + now.quantity.nanos) // (2 * now.quantity.nanos)
        share = bar(used.nanos, now.quantity.nanos, 10) + text(f"{percent:5}%" if percent < 10**4 else "")
    return (
        field_name(f"{value.side}.{resource}"),
        "-" if now is None else shown(resource, now) if now.origin == MANIFEST else f"({shown(resource, now)})",
        used_text(resource, used),
        text(str(value.recommended), "bold") if value.changes else text("same", "dim"),
        share,
        text(evidence if value.side == "requests" else "", "yellow" if is_thin else ""),
    )


def _total(total: SizeTotal) -> list[ViewPart]:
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


def _legend(report: SizeReport) -> Iterator[ViewPart]:
    resources = resources_of(report.workloads)
    if not resources:
        return
    legend = (
        f"used: percentile {report.cpu_percentile:g} for a CPU request, and otherwise the peak. "
        f"Memory gets {report.memory_headroom:g}% on top."
    )
    if any(value.now and value.now.origin != MANIFEST for one in resources for value in (one.request, one.limit)):
        legend += " A value in brackets is a default."
    if any(one.evidence == "vpa" for one in resources):
        legend += " VPA: an autoscaler's target stands in for the use."
    yield text(legend, "dim")
    if any(one.evidence == "thin" for one in resources):
        yield text(f"{THIN[0].upper()}{THIN[1:]}.", "yellow")


def _some(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {rest:,} more (--format json lists all)" if rest > 0 else "")


def _not_matched(report: SizeReport) -> Iterator[ViewPart]:
    by_reason = defaultdict(list)
    for left in report.unmatched:
        by_reason[left.reason].append(unmatched_name(left))
    for reason, names in by_reason.items():
        yield text("Not matched", "bold") + text(f": {reason}")
        yield indented(text(_some(names)))
    if report.unmeasured:
        yield text("Not measured", "bold")
        yield indented(text(_some(list(dict.fromkeys(map(str, report.unmeasured))))))


def _written(changes: FileChanges, root: str) -> Iterator[ViewPart]:
    if changes.files:
        yield text(f"Changed {counted(len(changes.files), 'file')}", "bold")
        yield from (indented(text(paths.shown(root, change.path))) for change in changes.files)
    else:
        yield text("Changed nothing", "bold")
    for sentence in left_alone(changes):
        yield _remark("left:", sentence, "yellow")
