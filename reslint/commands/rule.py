"""`reslint rule`."""

import click

from reslint import api
from reslint.commands.options import complete_rule, format_option
from reslint.commands.terminal import emit, wants_colour
from reslint.output.rules import rule_index, rule_list, rule_page, rules_json


@click.command(short_help="List the rules, or show one's page.")
@click.argument("name", metavar="[ID]", required=False, shell_complete=complete_rule)
@format_option("text", "json", "markdown")
def rule(name: str | None, format: str) -> None:
    """List the rules, or show the page of the rule ID."""
    rules = api.rules(name)
    if format == "json":
        emit(rules_json(rules))
    elif name:
        emit(rule_page(rules[0], colour=format == "text" and wants_colour()))
    else:
        emit(rule_index(rules) if format == "markdown" else rule_list(rules, wants_colour()))
