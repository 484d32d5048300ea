"""`reslint units`."""

import click

from reslint import api
from reslint.commands.options import format_option, output_option, with_project
from reslint.commands.terminal import emit, notices, wants_colour


@click.command(short_help="List what is deployed where, and whether it was judged.")
@format_option("text", "json")
@output_option
@with_project
def units(project: api.Project, format: str, output: str | None) -> None:
    """List the units in PATHS by environment: each folder, overlay, chart, release and Application, and whether it
    could be rendered.
    """
    report = api.units(project)
    if format == "json":
        from reslint.output.units.json import render_json

        emit(render_json(report), output)
    else:
        from reslint.output.units.text import render_text

        emit(render_text(report, wants_colour(output)), output)
    notices(report.coverage.notices)
