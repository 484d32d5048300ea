"""`reslint rule`."""

import click

from reslint.checks.pages import read_page
from reslint.checks.registry import RULES
from reslint.checks.rule import Rule
from reslint.commands.check import complete_rule
from reslint.commands.options import format_option
from reslint.commands.terminal import emit, wants_colour
from reslint.engine.selection import choose
from reslint.output.json_data import VERSION, dump
from reslint.output.rules import rule_index, rule_list, rule_page
from reslint.settings import RuleChoice


def _data(rule: Rule) -> dict[str, object]:
    page = read_page(rule.id)
    options = {option.name: option.default for option in rule.options}
    facts = {"id": rule.id, "level": rule.level, "default": not rule.opt_in, "options": options}
    return facts | {"summary": page.summary, "page": page.markdown}


@click.command(short_help="List the rules, or show one's page.")
@click.argument("name", metavar="[ID]", required=False, shell_complete=complete_rule)
@format_option("text", "json", "markdown")
def rule(name: str | None, format: str) -> None:
    """List the rules, or show the page of the rule ID."""
    if name:
        choose([RuleChoice((name,))])
    if format == "json":
        emit(dump({"version": VERSION, "rules": list(map(_data, [RULES[name]] if name else RULES.values()))}))
    elif name:
        emit(rule_page(name, colour=format == "text" and wants_colour()))
    else:
        emit(rule_index() if format == "markdown" else rule_list(wants_colour()))
