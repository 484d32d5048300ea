"""`reslint diff`."""

import click

from reslint.changes.comparison import compare
from reslint.changes.merge_base import export_merge_base
from reslint.commands.inputs import Inputs
from reslint.commands.options import format_option, output_option, with_inputs
from reslint.commands.terminal import emit, notice, progress, wants_colour
from reslint.output.diff import render_json, render_markdown, render_text
from reslint.sources.repository import Repository


@click.command(short_help="Show what a change does to totals, QoS and quota.")
@click.argument("ref")
@format_option("text", "json", "markdown")
@output_option
@with_inputs
def diff(inputs: Inputs, ref: str, format: str, output: str | None) -> None:
    """Compare the working tree in PATHS with its merge base with REF."""
    settings = inputs.settings()
    named = Repository(inputs.paths or (".",), settings, b"" if "-" in inputs.paths else None)
    with export_merge_base(named, settings, ref) as export:
        # Whole on both sides: a file that is gone or new selects workloads on one side only.
        after = inputs._replace(paths=(named.root,)).analyse(settings)
        comparison = compare(export.commit, export.analyse(["."], progress), after, named.is_named)
    for span, cause in comparison.unchecked:
        notice(f"left out {named.shown(span.path)}:{span.line}: {cause}")
    if format == "text":
        emit(render_text(comparison, wants_colour(output)), output)
    else:
        emit(render_json(comparison) if format == "json" else render_markdown(comparison), output)
