"""One problem, one finding: dropping the findings that only follow from another."""

from collections import defaultdict

from reslint.checks.registry import RULES, owners_of
from reslint.engine.subjects import Found
from reslint.finding import RANK, Finding


def without_consequences(found: list[Found]) -> list[Found]:
    """`found` holds the findings on one object."""
    by_rule: dict[str, list[Finding]] = defaultdict(list)
    for _, finding in found:
        by_rule[finding.rule].append(finding)

    def is_owned(finding: Finding) -> bool:
        return any(_owns(owner, finding) for rule in owners_of(finding.rule) for owner in by_rule.get(rule, ()))

    return [(subject, finding) for subject, finding in found if not is_owned(finding)]


def _owns(owner: Finding, other: Finding) -> bool:
    """Whether `other` only follows from `owner`, given that its rule yields to that of `owner`."""
    if RANK[owner.severity] < RANK[other.severity]:
        return False
    if RULES[owner.rule].owns_every_absence:
        return other.absent
    if owner.container != other.container:
        return False
    shares_a_field = not set(owner.fields).isdisjoint(other.fields)
    if owner.absent or other.absent:
        return (owner.absent and other.absent) or shares_a_field
    return owner.span == other.span or shares_a_field


def without_named_causes(found: list[Found]) -> list[Found]:
    """A finding on a render is about no object. It yields to one that points at its place as related."""
    named = {(finding.rule, related.span) for _, finding in found for related in finding.related}
    return [
        (subject, finding)
        for subject, finding in found
        if not (
            RULES[finding.rule].on_render and any((rule, finding.span) in named for rule in owners_of(finding.rule))
        )
    ]
