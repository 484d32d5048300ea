"""`reslint explain`."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

import click

from reslint.commands.inputs import Inputs, mention_unchecked
from reslint.commands.options import format_option, output_option, with_inputs
from reslint.commands.terminal import emit, wants_colour
from reslint.model.admitted import AdmittedWorkload
from reslint.settings import UsageError
from reslint.suggestions import nearest

name_option = click.option(
    "--name", "names", multiple=True, metavar="NAME", help="Only this workload: NAME, KIND/NAME or a pattern with *."
)


def has_name(admitted: AdmittedWorkload, pattern: str) -> bool:
    name = admitted.meta.name
    spellings = (name, f"{admitted.meta.kind}/{name}", f"{admitted.namespace}/{name}")
    return any(fnmatchcase(spelling.lower(), pattern.lower()) for spelling in spellings)


def with_names(workloads: Sequence[AdmittedWorkload], names: Sequence[str]) -> list[AdmittedWorkload]:
    for name in names:
        if not any(has_name(admitted, name) for admitted in workloads):
            raise UsageError(f"no workload is named `{name}`{nearest(name, (a.meta.name for a in workloads))}")
    return [admitted for admitted in workloads if not names or any(has_name(admitted, name) for name in names)]


@click.command(short_help="Show what each pod will get, and why.")
@name_option
@click.option(
    "--threads", type=click.IntRange(1), default=4, show_default=True, help="Busy threads, for a CPU limit's effect."
)
@format_option("text", "json")
@output_option
@with_inputs
def explain(inputs: Inputs, names: tuple[str, ...], threads: int, format: str, output: str | None) -> None:
    """Show what each pod in PATHS will get, and why: values, totals, QoS class and cgroup files."""
    analysis = inputs.analyse()
    mention_unchecked(analysis)
    workloads = with_names(analysis.workloads, names)
    if format == "json":
        from reslint.output.explain.json import render_json

        emit(render_json(analysis, workloads, threads), output)
    else:
        from reslint.output.explain.text import render_text

        emit(render_text(analysis, workloads, threads, wants_colour(output)), output)
