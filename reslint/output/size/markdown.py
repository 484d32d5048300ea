"""`size` as Markdown, for a pull request or an issue."""

from collections.abc import Iterable, Iterator, Sequence

from reslint.output import markdown_table, paths
from reslint.output.coverage import coverage_notices
from reslint.output.escape import markdown
from reslint.output.printout import Printout
from reslint.output.size import wording
from reslint.phrases import counted, field_name, used_text
from reslint.reports.size.records import SizedWorkload, SizeReport, SizingProblem

_HEADINGS = ("workload", "container", "value", "now", "used", "recommended", "samples")


def render_markdown(report: SizeReport, verbose: bool) -> Printout:
    root, groups = report.coverage.root, wording.by_weight(report.workloads)
    lines = [f"**{markdown(wording.headline(report))}**", ""]
    totals = [(wording.total_title(total), *row) for total in report.totals for row in wording.total_rows(total)]
    lines += markdown_table.table(("total", "", "now", "recommended", ""), totals)
    if changes := report.changes:
        files = [paths.shown(root, file.path) for file in changes.files]
        left = [f"Left {sentence}" for sentence in wording.left_alone(changes)]
        lines += _section(wording.changes_title(changes), (*files, *left))
    problems = [_problem(problem) for problem in report.problems]
    problems += (f"{same[0].ref}: {_problem(one, same[0])}" for same in groups for one in same[0].problems)
    lines += _section("What the changes would bring about", problems)
    rows = [row for same in groups for row in _rows(same, root, verbose)]
    lines += markdown_table.table(_HEADINGS, rows, None) if verbose else markdown_table.table(_HEADINGS, rows)
    lines += [markdown(wording.legend(report)), ""] if rows else []
    lines += _section("Notes", (f"{same[0].ref}: {note}" for same in groups for note in wording.notes(same[0])))
    caveats = [*wording.caveat_sentences(report, verbose), *coverage_notices(report.coverage, verbose)]
    lines += _section(counted(len(caveats), "caveat"), caveats)
    return Printout("\n".join(lines))


def _rows(same: Sequence[SizedWorkload], root: str, verbose: bool) -> Iterator[tuple[str, ...]]:
    """Those of the values that change, or with `verbose` all."""
    title = f"{same[0].ref} ({wording.origin(same, root)})"
    for container in same[0].containers:
        for sized in container.resources:
            for value in (value for value in wording.values_of(sized) if value.changes or verbose):
                yield (
                    title,
                    container.name,
                    field_name(f"{value.side}.{sized.resource}"),
                    wording.now_text(sized.resource, value),
                    used_text(sized.resource, value.used),
                    str(value.recommended) if value.changes else "same",
                    wording.evidence_text(sized),
                )
                title = ""


def _problem(problem: SizingProblem, sized: SizedWorkload | None = None) -> str:
    return f"{'breaks' if problem.blocks else 'warning'}: {wording.problem_text(problem, sized)}"


def _section(title: str, items: Iterable[str]) -> list[str]:
    bullets = [f"- {markdown(item)}" for item in dict.fromkeys(items)]
    return [f"### {title}", "", *bullets, ""] if bullets else []
