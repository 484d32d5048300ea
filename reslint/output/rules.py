"""The list of rules, and a rule's page."""

from reslint.checks.pages import read_page
from reslint.checks.registry import RULES
from reslint.checks.rule import Rule
from reslint.output.printout import Printout
from reslint.output.views import show, table


def _level(rule: Rule) -> str:
    return "opt-in" if rule.opt_in else rule.level


def rule_list(colour: bool) -> Printout:
    rows = [(rule.id, _level(rule), read_page(rule.id).summary) for rule in RULES.values()]
    listed = table(("rule", "level", "finds"), rows)
    listed.columns[0].no_wrap = listed.columns[1].no_wrap = True
    return show([listed], colour)


def rule_index() -> Printout:
    """The table of docs/rules.md."""
    rows = (f"| [{r.id}](../rules/{r.id}.md) | {_level(r)} | {read_page(r.id).summary} |\n" for r in RULES.values())
    return Printout("| Rule | Level | Finds |\n|---|---|---|\n" + "".join(rows))


def rule_page(name: str, colour: bool) -> Printout:
    markdown = read_page(name).markdown
    if not colour:
        return Printout(markdown)
    from rich.markdown import Markdown

    return show([Markdown(markdown, code_theme="ansi_dark")], colour)
