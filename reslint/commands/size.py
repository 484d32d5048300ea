"""`reslint size`."""

import click

from reslint import api
from reslint.commands.options import format_option, name_option, output_option, with_project
from reslint.commands.terminal import emit, notices, wants_colour
from reslint.output.coverage import coverage_notices
from reslint.output.size.json import render_json
from reslint.output.size.patch import patch_notices, render_patch
from reslint.output.size.text import render_text
from reslint.reports.size.build import size_report
from reslint.usage.targets import Policy

_DEFAULT = Policy()


@click.command(short_help="Recommend requests and limits from measured usage.")
@click.option(
    "--usage",
    multiple=True,
    type=click.Path(allow_dash=True, readable=False),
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
    if diff and write:
        raise api.UsageError("--diff and --write exclude each other: choose one")
    policy = Policy(cpu_percentile, memory_headroom)
    report = size_report(project, policy, names, "write" if write else "plan" if diff else None)
    notices(coverage_notices(report.coverage))
    if format == "json":
        emit(render_json(report), output)
    elif diff:
        emit(render_patch(report), output)
        notices(patch_notices(report))
    else:
        emit(render_text(report, wants_colour(output)), output)
