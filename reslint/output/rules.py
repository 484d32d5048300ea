"""The list of rules, and a rule's page."""

from collections.abc import Sequence

from reslint.output.json_data import VERSION, dump
from reslint.output.printout import Printout
from reslint.output.views import show, table
from reslint.reports.rules.records import RuleDescription


def _level(rule: RuleDescription) -> str:
    return "opt-in" if rule.is_opt_in else rule.level


def rule_list(rules: Sequence[RuleDescription], colour: bool) -> Printout:
    listed = table(("rule", "level", "finds"), [(rule.id, _level(rule), rule.summary) for rule in rules])
    listed.columns[0].no_wrap = listed.columns[1].no_wrap = True
    return show([listed], colour)


def rule_index(rules: Sequence[RuleDescription]) -> Printout:
    """The table of docs/rules.md."""
    rows = (f"| [{rule.id}](../rules/{rule.id}.md) | {_level(rule)} | {rule.summary} |\n" for rule in rules)
    return Printout("| Rule | Level | Finds |\n|---|---|---|\n" + "".join(rows))


def rule_page(rule: RuleDescription, colour: bool) -> Printout:
    if not colour:
        return Printout(rule.page)
    from rich.markdown import Markdown

    return show([Markdown(rule.page, code_theme="ansi_dark")], colour)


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
