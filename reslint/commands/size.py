"""`reslint size`."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from reslint import api
from reslint.commands.options import format_option, name_option, output_option, with_project
from reslint.commands.terminal import emit, notice, notices, wants_colour
from reslint.output.coverage import coverage_notices
from reslint.output.printout import Printout
from reslint.reports.common import coverage_of, with_names
from reslint.settings import UsageError
from reslint.usage.targets import Policy
from reslint.workspace.repository import Repository

if TYPE_CHECKING:
    from reslint.edits import Change

_DEFAULT = Policy()


@click.command(short_help="Recommend requests and limits from measured usage.")
@click.option(
    "--usage",
    "usage_files",
    multiple=True,
    type=click.Path(),
    help="Output of `kubectl top pod --containers`, the metrics API or Prometheus; VPA objects; or CSV. Repeatable.",
)
@click.option(
    "--cpu-percentile",
    type=click.FloatRange(1, 100),
    default=_DEFAULT.cpu_percentile,
    show_default=True,
    metavar="PERCENT",
    help="The CPU request covers this share of the samples.",
)
@click.option(
    "--memory-headroom",
    type=click.FloatRange(0, 1000),
    default=_DEFAULT.memory_headroom,
    show_default=True,
    metavar="PERCENT",
    help="What is added to the peak of memory.",
)
@click.option("--diff", is_flag=True, help="Show the changes to the files as a diff, and change nothing.")
@click.option("--write", is_flag=True, help="Put the numbers in the files that they come from.")
@name_option
@format_option("text", "json")
@output_option
@with_project
def size(
    project: api.Project,
    usage_files: tuple[str, ...],
    cpu_percentile: float,
    memory_headroom: float,
    diff: bool,
    write: bool,
    names: tuple[str, ...],
    format: str,
    output: str | None,
) -> None:
    """Recommend requests and limits for the workloads in PATHS, from usage that was measured.

    CPU is requested at typical use; memory at the peak plus headroom, with an equal limit.
    """
    from reslint.sizing.model import Model
    from reslint.sizing.report import size_report

    if not usage_files:
        raise UsageError("give measured usage with --usage FILE, such as the output of `kubectl top pod --containers`")
    if diff and write:
        raise UsageError("--diff and --write exclude each other: choose one")
    if write and "-" in project.paths:
        raise UsageError("standard input cannot be changed: use --diff")
    if math.isnan(cpu_percentile + memory_headroom):
        raise UsageError("--cpu-percentile and --memory-headroom take a number")
    project.settings = project.settings._replace(usage=usage_files)
    analysis = project.analysis
    measurements = analysis.measurements
    notices(coverage_notices(coverage_of(project, *measurements.caveats)))
    unmatched = measurements.unmatched
    model = Model(analysis)
    workloads = with_names(analysis.workloads, names)
    report = size_report(analysis, model, workloads, unmatched, Policy(cpu_percentile, memory_headroom))
    rewritten = None
    if diff or write:
        from reslint.sizing.rewrite import rewrite

        rewritten = rewrite(analysis, model, report.resizes)
        if write:
            _write(rewritten.changes, analysis.repository)
    if format == "json":
        from reslint.output.size.json import render_json

        emit(render_json(analysis, report, rewritten, write), output)
    elif diff and rewritten:
        from reslint.output.size.wording import diff_notices, patch

        emit(Printout(patch(rewritten, analysis.repository), "patch"), output)
        for message in diff_notices(report, rewritten):
            notice(message)
    else:
        from reslint.output.size.text import render_text

        emit(render_text(analysis, report, rewritten, wants_colour(output)), output)


def _write(changes: Sequence["Change"], repository: Repository) -> None:
    """All files or none: a request and its limit may stand in different ones."""
    from reslint.edits import apply
    from reslint.workspace.writing import write_atomically

    for done, change in enumerate(changes):
        if reason := apply(change, repository):
            problem = f"{repository.shown(change.path)} cannot be written: {reason}"
            try:
                for earlier in changes[:done]:
                    write_atomically(repository.absolute(earlier.path), earlier.before)
            except OSError:
                raise UsageError(f"{problem}; the files before it were changed, and could not be restored") from None
            raise UsageError(f"{problem}; nothing was changed")
