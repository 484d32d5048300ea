"""Showing one finding for a line, however many overlays or values files reach it."""

from collections import defaultdict
from collections.abc import Iterable

from reslint.checks.registry import RULES, owners_of
from reslint.finding import RANK, Finding, Related
from reslint.span import Span


def place_key(finding: Finding) -> object:
    """Equal for findings that one edit would mend."""
    if finding.shared_cause:
        return finding.rule, finding.shared_cause
    # An approximate place, such as a template's first line, may stand for several objects.
    if finding.span.approximate and finding.object:
        return finding.rule, finding.span, finding.object.kind, finding.object.name, finding.container, finding.fields
    is_one_of_several = RULES[finding.rule].several_at_one_place
    return finding.rule, finding.span, finding.fields if is_one_of_several or not finding.object else ()


def fold(occurrences: Iterable[Finding]) -> list[Finding]:
    """The findings to show, in a fixed order."""
    folded: dict[object, Finding] = {}
    stopped: dict[object, dict[Span, str]] = defaultdict(dict)
    for finding in _without_owned_absences(list(occurrences)):
        key = place_key(finding)
        folded[key] = _joined(folded[key], finding) if key in folded else finding
        if finding.shared_cause:
            stopped[key][finding.span] = finding.message
    for key, messages in stopped.items():
        # The message names one release or source, and the finding stands for all that the cause has stopped.
        if len(set(messages.values())) > 1:
            message = f"{folded[key].message}; the same goes for {len(messages) - 1:,} more"
            folded[key] = folded[key]._replace(message=message)
    return sorted(folded.values(), key=lambda finding: (finding.span, finding.rule, finding.message))


def _joined(first: Finding, second: Finding) -> Finding:
    # Of two absences that are as grave, the one that points at a cause says more.
    shown, other = sorted((first, second), key=lambda one: (-RANK[one.severity], not (one.absent and one.related)))
    related = shown.related
    # Overlays may lack different values, or for different reasons, and the one message must not speak for all.
    if shown.absent and other.fields != shown.fields and other.units != shown.units:
        related += (Related(f"in {', '.join(other.units)}: {other.message}", other.span),)
    elif shown.absent and other.severity == shown.severity != "error":
        related += tuple(one for one in other.related if one not in related)
    units, environments = {*first.units, *second.units}, {*first.environments, *second.environments}
    return shown._replace(units=tuple(sorted(units)), environments=tuple(sorted(environments)), related=related)


def _without_owned_absences(occurrences: list[Finding]) -> list[Finding]:
    """An absent value may be an error in one overlay and only unwise in another. It is still one line to add."""
    absences: dict[tuple[Span, str | None, str], dict[tuple[object, ...], Finding]] = defaultdict(dict)
    for finding in occurrences:
        if finding.absent:
            absences[finding.span, finding.container, finding.rule][finding.fields, finding.severity] = finding

    def is_owned(finding: Finding) -> bool:
        return any(
            RANK[owner.severity] >= RANK[finding.severity]
            and not set(owner.fields).isdisjoint(finding.fields)
            and (owner.is_locked or not finding.is_locked)
            for rule in owners_of(finding.rule)
            for owner in absences.get((finding.span, finding.container, rule), {}).values()
        )

    return [finding for finding in occurrences if not (finding.absent and is_owned(finding))]
