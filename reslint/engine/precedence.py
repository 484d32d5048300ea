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


def without_repeats_of_renders(found: list[Found]) -> list[Found]:
    """A patch or a values file is checked as written too. Where a render reports the same place, it says more."""
    rendered = {
        (finding.rule, span)
        for subject, finding in found
        if subject.source.render
        for span in (finding.span, *(related.span for related in finding.related))
    }
    return [
        (subject, finding)
        for subject, finding in found
        if not subject.source.is_input or (finding.rule, finding.span) not in rendered
    ]
