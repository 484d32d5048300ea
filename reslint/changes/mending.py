"""Making the fixes in memory first, to learn what they uncover and whether they do harm."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from reslint import edits
from reslint.engine.report import Report
from reslint.finding import Finding, ObjectRef

# The report that there would be if these files had these contents.
Recheck = Callable[[Mapping[str, bytes]], Report]
# One fix can uncover another, as a key that is spelt right brings its values into play.
_MOST_PASSES = 8


class FindingGroup(NamedTuple):
    """The fixes of one container stand or fall together: its request and its limit have to agree."""

    path: str
    object: ObjectRef


class Mended(NamedTuple):
    changes: list[edits.Change]
    # On what remains.
    report: Report
    # The fixes that were not made, each with the error that it would have led to.
    held: dict[FindingGroup, Finding]


def _group(finding: Finding) -> FindingGroup:
    return FindingGroup(finding.span.path, finding.object or ObjectRef("", None, ""))


def mend(report: Report, recheck: Recheck, unsafe: bool) -> Mended:
    """A fix that leads to a new error is a judgement call, however plain it looks by itself."""
    known = {finding.identity for finding in report.occurrences if finding.severity == "error"}
    held: dict[FindingGroup, Finding] = {}
    while True:
        changes, after, made = _settle(report, recheck, unsafe, held)
        new = [
            finding for finding in after.occurrences if finding.severity == "error" and finding.identity not in known
        ]
        if unsafe or not new:
            break
        held |= {_group(fixed): error for error in new for fixed in _suspects(error, made)}
    remaining = [
        finding._replace(fix=finding.fix._replace(safe=False)) if finding.fix and _group(finding) in held else finding
        for finding in after.occurrences
    ]
    return Mended(changes, after._replace(occurrences=remaining), held)


def _settle(
    report: Report, recheck: Recheck, unsafe: bool, held: Mapping[FindingGroup, Finding]
) -> tuple[list[edits.Change], Report, list[Finding]]:
    changes: dict[str, edits.Change] = {}
    made: list[Finding] = []
    for _ in range(_MOST_PASSES):
        wanted = [f for f in report.findings if f.fix and (f.fix.safe or unsafe) and _group(f) not in held]
        planned = edits.plan(filter(None, (edits.edit_of_fix(f, report.repository) for f in wanted)), report.repository)
        if not planned:
            break
        made += wanted
        for change in planned:
            earlier = changes.get(change.path, change._replace(edits=0))
            changes[change.path] = earlier._replace(after=change.after, edits=earlier.edits + change.edits)
        report = recheck({path: change.after for path, change in changes.items()})
    return sorted(changes.values()), report, made


def _suspects(error: Finding, made: Sequence[Finding]) -> Sequence[Finding]:
    """The fixes closest to the error: of its container, its object, the places it names, its unit, or any."""
    about = _group(error).object
    files = {error.span.path, *(related.span.path for related in error.related)}
    nearby = [fixed for fixed in made if fixed.span.path in files or not set(fixed.units).isdisjoint(error.units)]
    return (
        [fixed for fixed in nearby if _group(fixed).object == about]
        or [fixed for fixed in nearby if _group(fixed).object[:3] == about[:3]]
        or [fixed for fixed in nearby if fixed.span.path in files]
        or nearby
        or made
    )
