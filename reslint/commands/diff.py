"""`reslint diff`."""

import click

from reslint import api
from reslint.commands.options import format_option, output_option, with_project
from reslint.commands.terminal import emit, notices, wants_colour
from reslint.output.coverage import coverage_notices
from reslint.output.diff.json import render_json
from reslint.output.diff.markdown import render_markdown
from reslint.output.diff.text import render_text


@click.command(short_help="Show what a change does to totals, QoS and quota.")
@click.argument("ref")
@format_option("text", "json", "markdown")
@output_option
@with_project
def diff(project: api.Project, ref: str, format: str, output: str | None) -> None:
    """Compare the working tree in PATHS with its merge base with REF."""
    report = api.diff(project, ref)
    notices(coverage_notices(report.coverage))
    if format == "text":
        emit(render_text(report, wants_colour(output)), output)
    else:
        emit(render_json(report) if format == "json" else render_markdown(report), output)
