"""`reslint node`."""

import click

from reslint import api
from reslint.commands.options import format_option, name_option, output_option, verbose_option, with_project
from reslint.commands.terminal import emit, mention_coverage, wants_colour

SECTIONS = ("fit", "cgroups", "cpu", "memory")
# With more workloads than this, the text shows the sections after `fit` only if they are asked for.
_MOST_IN_DETAIL = 3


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
@click.option("--show", multiple=True, type=click.Choice(SECTIONS), help="Only this part of the text.")
@format_option("text", "json")
@output_option
@verbose_option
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
    verbose: bool,
) -> None:
    """Place the workloads in PATHS on one node, and show whether they fit, their cgroups, who gets the CPU
    under load, and who goes first when memory runs short.
    """
    report = api.node(project, names=names, node_name=node_name, replicas=replicas, busy=busy)
    if format == "json":
        from reslint.output.node.json import render_json

        emit(render_json(report), output)
    else:
        from reslint.output.node.text import render_text

        is_short = not (show or verbose) and len(report.pods) > _MOST_IN_DETAIL
        implied = {"fit": True, "cpu": bool(busy), "memory": bool(project.options.usage)}
        wanted = [name for name in SECTIONS if implied.get(name)] if is_short else show or SECTIONS
        emit(render_text(report, wanted, is_short, wants_colour(output), verbose), output)
    mention_coverage(report.coverage, verbose)
