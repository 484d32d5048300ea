"""`reslint explain`."""

import click

from reslint import api
from reslint.commands.options import format_option, name_option, output_option, with_project
from reslint.commands.terminal import emit, notices, wants_colour
from reslint.output.coverage import coverage_notices


@click.command(short_help="Show what each pod will get, and why.")
@name_option
@click.option(
    "--threads", type=click.IntRange(1), default=4, show_default=True, help="Busy threads, for a CPU limit's effect."
)
@format_option("text", "json")
@output_option
@with_project
def explain(project: api.Project, names: tuple[str, ...], threads: int, format: str, output: str | None) -> None:
    """Show what each pod in PATHS will get, and why: values, totals, QoS class and cgroup files."""
    report = api.explain(project, names=names, threads=threads, trace_values=format == "text")
    notices(coverage_notices(report.coverage))
    if format == "json":
        from reslint.output.explain.json import render_json

        emit(render_json(report), output)
    else:
        from reslint.output.explain.text import render_text

        emit(render_text(report, wants_colour(output)), output)
