"""`reslint diff`."""

import click

from reslint import api
from reslint.commands.options import format_option, output_option, verbose_option, with_project
from reslint.commands.terminal import emit, mention_coverage, wants_colour
from reslint.output.diff.json import render_json
from reslint.output.diff.markdown import render_markdown
from reslint.output.diff.text import render_text


@click.command(short_help="Show what a change breaks, and what it does to totals and cost.")
@click.argument("ref")
@click.option("--exit-code", is_flag=True, help="Exit 1 if there is any change to show.")
@format_option("text", "json", "markdown")
@output_option
@verbose_option
@with_project
def diff(project: api.Project, ref: str, exit_code: bool, format: str, output: str | None, verbose: bool) -> int:
    """Compare the working tree in PATHS with its merge base with REF."""
    report = api.diff(project, ref)
    if format == "text":
        emit(render_text(report, wants_colour(output), verbose), output)
    else:
        emit(render_json(report) if format == "json" else render_markdown(report), output)
    mention_coverage(report.coverage, verbose)
    return int(exit_code and report.has_changes)
