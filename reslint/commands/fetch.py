"""`reslint fetch`."""

import click

from reslint import api
from reslint.commands.options import format_option, output_option, with_project
from reslint.commands.terminal import emit, notices
from reslint.output.fetch.formats import render_json, render_text


@click.command(short_help="Download the charts, bases and sources that lie elsewhere.")
@format_option("text", "json")
@output_option
@with_project
def fetch(project: api.Project, format: str, output: str | None) -> int:
    """Download the charts, chart dependencies, remote bases and git sources that PATHS name.

    It uses your own helm and git, with their logins. Afterwards every other command works offline.
    The exit code is 1 if a download failed.
    """
    report = api.fetch(project)
    notices(report.notices)
    emit(render_json(report) if format == "json" else render_text(report), output)
    return int(bool(report.failures))
