"""`reslint budget`."""

import click

from reslint.commands.inputs import Inputs, mention_unchecked
from reslint.commands.options import format_option, output_option, with_inputs
from reslint.commands.terminal import emit, wants_colour
from reslint.output.budget import data as budget_data
from reslint.output.budget import text as view
from reslint.output.budget.suggested_quota import suggested_quotas
from reslint.settings import UsageError


@click.command(short_help="Sum each namespace, against its quota.")
@click.option("--suggest-quota", is_flag=True, help="Print a ResourceQuota that would hold each namespace's peak.")
@format_option("text", "json", "markdown", "csv")
@output_option
@with_inputs
def budget(inputs: Inputs, suggest_quota: bool, format: str, output: str | None) -> None:
    """Sum what each namespace in PATHS needs: at rest, scaled up, and during rollouts."""
    if suggest_quota and format not in ("text", "json"):
        raise UsageError(f"--suggest-quota prints YAML, or JSON with --format json, and has no {format} form")
    analysis = inputs.analyse()
    mention_unchecked(analysis)
    if suggest_quota:
        report = suggested_quotas(analysis.deployed_namespaces, as_json=format == "json")
    elif format == "json":
        report = budget_data.render_json(analysis)
    elif format == "csv":
        report = budget_data.render_csv(analysis.deployed_namespaces)
    elif format == "markdown":
        report = view.render_markdown(analysis.deployed_namespaces)
    else:
        report = view.render_text(analysis.deployed_namespaces, wants_colour(output))
    emit(report, output)
