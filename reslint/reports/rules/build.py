"""Describing the rules."""

from reslint.checks.pages import read_page
from reslint.checks.registry import RULES
from reslint.checks.rule import Rule
from reslint.reports.rules.records import RuleDescription
from reslint.settings import UsageError
from reslint.suggestions import nearest


def describe_rules(name: str | None) -> tuple[RuleDescription, ...]:
    if name and name not in RULES:
        raise UsageError(f"there is no rule `{name}`{nearest(name, RULES)}")
    return tuple(map(_described, [RULES[name]] if name else RULES.values()))


def _described(rule: Rule) -> RuleDescription:
    page = read_page(rule.id)
    options = {option.name: option.default for option in rule.options}
    return RuleDescription(rule.id, rule.level, rule.opt_in, options, page.summary, page.description, page.markdown)
