"""The list of rules, and a rule's page."""

from collections.abc import Sequence

from reslint.output.json_data import VERSION, dump
from reslint.output.printout import Printout
from reslint.output.views import show, table
from reslint.output.wrapping import view_width
from reslint.reports.rules.records import RuleDescription


def _level(rule: RuleDescription) -> str:
    return "opt-in" if rule.is_opt_in else rule.level


def rule_list(rules: Sequence[RuleDescription], colour: bool) -> Printout:
    listed = table(("rule", "level", "finds"), [(rule.id, _level(rule), rule.summary) for rule in rules], whole=(0, 1))
    return show([listed], colour)


def rule_index(rules: Sequence[RuleDescription]) -> Printout:
    """The table of docs/rules.md."""
    rows = (f"| [{rule.id}](../rules/{rule.id}.md) | {_level(rule)} | {rule.summary} |\n" for rule in rules)
    return Printout("| Rule | Level | Finds |\n|---|---|---|\n" + "".join(rows))


def rule_page(rule: RuleDescription, colour: bool) -> Printout:
    if not colour:
        return Printout(rule.page)
    from rich.console import Console
    from rich.markdown import Markdown

    console = Console(width=view_width(), force_terminal=True, color_system="standard")
    with console.capture() as captured:
        console.print(Markdown(rule.page, code_theme="ansi_dark", hyperlinks=False))
    return Printout(captured.get(), "coloured")


def rules_json(rules: Sequence[RuleDescription]) -> Printout:
    listed = [
        {
            "id": rule.id,
            "level": rule.level,
            "default": not rule.is_opt_in,
            "options": rule.options,
            "summary": rule.summary,
            "page": rule.page,
        }
        for rule in rules
    ]
    return dump({"version": VERSION, "rules": listed})
