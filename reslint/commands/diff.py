"""`reslint diff`."""

import os

import click

from reslint import api
from reslint.changes.comparison import compare
from reslint.changes.merge_base import export_merge_base
from reslint.commands.options import format_option, output_option, with_project
from reslint.commands.terminal import emit, notice, notices, progress, wants_colour
from reslint.output.diff.text import render_json, render_markdown, render_text
from reslint.settings import UsageError
from reslint.workspace.repository import Repository, is_within


@click.command(short_help="Show what a change does to totals, QoS and quota.")
@click.argument("ref")
@format_option("text", "json", "markdown")
@output_option
@with_project
def diff(project: api.Project, ref: str, format: str, output: str | None) -> None:
    """Compare the working tree in PATHS with its merge base with REF."""
    settings = project.settings
    paths = project.paths
    gone = [path for path in paths if path != "-" and not os.path.lexists(path)]
    present = [path for path in paths if path not in gone]
    named = Repository(present or [_nearest_folder(gone[0])], settings, b"" if "-" in paths else None)
    deleted = {path: named.relative(os.path.realpath(path)) for path in gone}

    def is_named(path: str) -> bool:
        return (bool(present) and named.is_named(path)) or any(is_within(path, one) for one in deleted.values())

    with export_merge_base(named, settings, ref) as export:
        for path, relative in deleted.items():
            if not any(is_within(old, relative) for old in export.paths):
                raise UsageError(f"{path}: no such file or folder, here or at the merge base")
        # Whole on both sides: a file that is gone or new selects workloads on one side only.
        whole = project.of_paths([named.root])
        after = whole.analysis
        notices(whole.notices)
        comparison = compare(export.commit, export.analyse(["."], progress), after, is_named)
    for span, cause in comparison.unchecked:
        notice(f"left out {named.shown(span.path)}:{span.line}: {cause}")
    if format == "text":
        emit(render_text(comparison, wants_colour(output)), output)
    else:
        emit(render_json(comparison) if format == "json" else render_markdown(comparison), output)


def _nearest_folder(path: str) -> str:
    parent = os.path.dirname(os.path.abspath(path))
    return parent if os.path.isdir(parent) else _nearest_folder(parent)
