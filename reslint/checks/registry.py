"""Every rule by its id, and how the rules stand to one another."""

from collections.abc import Collection
from functools import cache

from reslint.checks.rule import Rule
from reslint.checks.table import TABLE

RULES: dict[str, Rule] = {rule.id: rule for rule in TABLE}


@cache
def owners_of(rule_id: str) -> tuple[str, ...]:
    """The rules that this one yields to, with each group spelt out."""
    named = RULES[rule_id].yields_to
    return tuple(
        other.id for other in RULES.values() if other.id != rule_id and (other.id in named or other.group in named)
    )


def opposite_pairs() -> list[tuple[str, str]]:
    """Rules that give opposite advice."""
    return [(rule.excludes, rule.id) for rule in RULES.values() if rule.excludes]


def contradiction(rule_ids: Collection[str]) -> str | None:
    """What is wrong with turning all of these rules on, if anything."""
    for one, other in opposite_pairs():
        if one in rule_ids and other in rule_ids:
            return f"{one} and {other} exclude each other: choose one"
    return None
