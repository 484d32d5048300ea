"""`reslint report`."""

import click

from reslint import api
from reslint.commands.options import required_output_option, verbose_option, with_project
from reslint.commands.terminal import emit, mention_coverage, notice


@click.command(short_help="Write one HTML page to look at and share.")
@required_output_option
@click.option("--usage", multiple=True, type=click.Path(), help="Show the measured usage in this file too.")
@click.option("--no-baseline", is_flag=True, help="Also list the findings that the config's baseline holds.")
@verbose_option
@with_project
def report(project: api.Project, output: str, no_baseline: bool, verbose: bool) -> None:
    """Draw the requests, quotas, planned nodes and findings of each environment in PATHS.

    The page is one file, and works offline. Nodes and their cgroups need a pool, as for `plan`.
    """
    # Jinja is slow to import, and `reslint --help` imports every command.
    from reslint.output.page.html import render_html
    from reslint.output.page.words import headline

    page = api.report(project, no_baseline=no_baseline)
    emit(render_html(page), output)
    if output != "-":
        notice(f"wrote {output}: {headline(page).lower()}")
    mention_coverage(page.coverage, verbose)
