"""`--since`: the findings that the merge base had already."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from reslint.changes.merge_base import merge_base
from reslint.engine.analysis import Analysis
from reslint.engine.baseline import Entry, entries_of, subtract
from reslint.engine.check import check
from reslint.engine.folding import fold
from reslint.engine.known import without_baseline
from reslint.engine.result import CheckResult
from reslint.finding import Finding
from reslint.manifest.read import ManifestReader
from reslint.model.loader import Progress
from reslint.settings import Settings
from reslint.workspace.repository import Repository


def new_findings(
    analysis: Analysis, baseline: str | None = None, since: str | None = None, progress: Progress | None = None
) -> CheckResult:
    """The check, without what the baseline at this path lists, and without what the merge base with `since` had."""
    whole = check(analysis)
    result = without_baseline(whole, analysis, baseline) if baseline else whole
    if not since:
        return result
    # The merge base is held against all findings, not against those that the baseline leaves. Otherwise a fault that
    # both know would be counted off twice, and would hide a new one of its kind.
    recent = set(subtract(whole, _earlier_entries(whole, analysis, since, progress))[0].occurrences)
    new = [finding for finding in result.occurrences if finding in recent]
    return result._replace(occurrences=new, baselined=len(whole.findings) - len(fold(new)))


def _earlier_entries(result: CheckResult, analysis: Analysis, ref: str, progress: Progress | None) -> list[Entry]:
    repository, settings = analysis.repository, analysis.settings
    base = merge_base(repository, settings, ref)
    if not result.occurrences:
        return []
    # Only the files that have findings today need their past; and those that an object may have moved out of.
    current = {span.path for finding in result.occurrences for span in (finding.span, *finding.anchors)}
    past = base.analyse(sorted(current | base.changed(repository)), progress)
    return entries_of(_followed(check(past).occurrences, result.occurrences, past.repository, repository, settings))


def _followed(
    earlier: Sequence[Finding], current: Sequence[Finding], then: Repository, now: Repository, settings: Settings
) -> Iterator[Finding]:
    """Each earlier finding, in the file that its object has moved to. A copy has not moved, and so is new."""
    reader = ManifestReader(settings.workload_kinds)

    @cache
    def objects(repository: Repository, path: str) -> set[object]:
        return {(one.meta.kind, one.meta.name) for one in reader.read(repository.text_or_empty(path), path)}

    def is_only_in(one: Repository, other: Repository, finding: Finding) -> bool:
        path, about = finding.span.path, finding.object
        if not other.exists(path) or about is None:
            return not other.exists(path)
        return (about.kind, about.name) in objects(one, path) - objects(other, path)

    def key(finding: Finding, repository: Repository) -> object:
        # With no name to know it by, it is the same only in the same text.
        text = "" if finding.object and finding.object.name else repository.text_or_empty(finding.span.path)
        return finding.rule, finding.object, text, finding.identity[-1]

    left = [finding for finding in earlier if is_only_in(then, now, finding)]
    wanted = {key(finding, then) for finding in left}
    arrivals: dict[object, set[str]] = defaultdict(set)
    for finding in current if left else ():
        if (name := key(finding, now)) in wanted and is_only_in(now, then, finding):
            arrivals[name].add(finding.span.path)
    moves: dict[tuple[object, str], str] = {}
    for finding in left:
        name, path = key(finding, then), finding.span.path
        if (name, path) not in moves and arrivals[name]:
            moves[name, path] = max(sorted(arrivals[name]), key=lambda other: _likeness(path, other))
            arrivals[name].remove(moves[name, path])
    for finding in earlier:
        path = moves.get((key(finding, then), finding.span.path), finding.span.path) if moves else finding.span.path
        yield finding._replace(span=finding.span._replace(path=path))


def _likeness(path: str, other: str) -> int:
    """How far the two end alike, as the files of a renamed folder do."""
    return len(posixpath.commonprefix([path[::-1], other[::-1]]))
