"""`reslint node`."""

import click

from reslint import api
from reslint.commands.options import format_option, name_option, output_option, with_project
from reslint.commands.terminal import emit, notices, wants_colour
from reslint.output.coverage import coverage_notices

SECTIONS = ("fit", "cgroups", "cpu", "memory")


@click.command(short_help="Show how pods share one node.")
@name_option
@click.option("--node-name", metavar="NAME", help="Which node, where a file or the config gives several.")
@click.option("--replicas", multiple=True, metavar="NAME=N", help="Place N pods of this workload.  [default: 1]")
@click.option(
    "--busy",
    multiple=True,
    metavar="NAME[=THREADS]",
    help="Only this is busy: a workload, WORKLOAD:CONTAINER, system.slice or user.slice.  [default: every container]",
)
@click.option("--usage", multiple=True, type=click.Path(), help="Measured usage, for the order of eviction.")
@click.option("--show", multiple=True, type=click.Choice(SECTIONS), help="Only this part of the text.  [default: all]")
@format_option("text", "json")
@output_option
@with_project
def node(
    project: api.Project,
    names: tuple[str, ...],
    node_name: str | None,
    replicas: tuple[str, ...],
    busy: tuple[str, ...],
    show: tuple[str, ...],
    format: str,
    output: str | None,
) -> None:
    """Place the workloads in PATHS on one node, and show whether they fit, their cgroups, who gets the CPU
    under load, and who goes first when memory runs short.
    """
    report = api.node(project, names=names, node_name=node_name, replicas=replicas, busy=busy)
    notices(coverage_notices(report.coverage))
    if format == "json":
        from reslint.output.node.json import render_json

        emit(render_json(report), output)
    else:
        from reslint.output.node.text import render_text

        emit(render_text(report, show or SECTIONS, wants_colour(output)), output)
