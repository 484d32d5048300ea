"""`reslint explain`."""

import click

from reslint import api
from reslint.commands.options import format_option, name_option, output_option, verbose_option, with_project
from reslint.commands.terminal import emit, mention_coverage, wants_colour

# With more workloads than this, and no name or --verbose, the text is one row for each.
_MOST_IN_DETAIL = 4


@click.command(short_help="Show what each pod will get, and why.")
@name_option
@click.option(
    "--threads", type=click.IntRange(1), default=4, show_default=True, help="Busy threads, for a CPU limit's effect."
)
@format_option("text", "json")
@output_option
@verbose_option
@with_project
def explain(
    project: api.Project, names: tuple[str, ...], threads: int, format: str, output: str | None, verbose: bool
) -> None:
    """Show what each pod in PATHS will get, and why: values, totals, QoS class and cgroup files."""
    in_detail = format == "text" and (verbose or bool(names))
    report = api.explain(project, names=names, threads=threads, trace_values=in_detail)
    if format == "text" and not in_detail and len(report.workloads) <= _MOST_IN_DETAIL:
        report, in_detail = api.explain(project, threads=threads), True
    if format == "json":
        from reslint.output.explain.json import render_json

        emit(render_json(report), output)
    else:
        from reslint.output.explain.text import render_text

        emit(render_text(report, wants_colour(output), in_detail, verbose), output)
    mention_coverage(report.coverage, verbose)
