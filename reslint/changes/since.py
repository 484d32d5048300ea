"""`--since`: the findings that the merge base had already."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from reslint.engine.analysis import Analysis
from reslint.engine.check import check
from reslint.engine.folding import fold
from reslint.engine.result import CheckResult
from reslint.lazy import LazyModule
from reslint.render.worklist import Progress

if TYPE_CHECKING:
    from reslint.changes import merge_base, moves
    from reslint.engine import baseline as baselines
    from reslint.engine import baseline_entry, known
    from reslint.engine.baseline_entry import BaselineEntry
else:
    merge_base = LazyModule("reslint.changes.merge_base")
    moves = LazyModule("reslint.changes.moves")
    baselines = LazyModule("reslint.engine.baseline")
    baseline_entry = LazyModule("reslint.engine.baseline_entry")
    known = LazyModule("reslint.engine.known")


def new_findings(
    analysis: Analysis,
    baseline: "Sequence[BaselineEntry]" = (),
    since: str | None = None,
    progress: Progress | None = None,
) -> CheckResult:
    """The check, without what a baseline lists, and without what the merge base with `since` had."""
    whole = check(analysis)
    result = known.without_baseline(whole, analysis, baseline) if baseline else whole
    if not since:
        return result
    # The merge base is held against all findings, not against those that the baseline leaves. Otherwise a fault that
    # both know would be counted off twice, and would hide a new one of its kind.
    recent = set(baselines.subtract(whole, _earlier_entries(whole, analysis, since, progress))[0].occurrences)
    new = [finding for finding in result.occurrences if finding in recent]
    return result._replace(occurrences=new, baselined=len(whole.findings) - len(fold(new)))


def _earlier_entries(
    result: CheckResult, analysis: Analysis, ref: str, progress: Progress | None
) -> "list[BaselineEntry]":
    repository, settings = analysis.repository, analysis.settings
    base = merge_base.merge_base(repository, settings, ref)
    if not result.occurrences:
        return []
    # Only the files that have findings today need their past; and those that an object may have moved out of.
    current = {span.path for finding in result.occurrences for span in (finding.span, *finding.anchors)}
    past = base.analyse(sorted(current | base.changed(repository)), progress, analysis.measurements.data)
    return entries_of_past(past, result, analysis)


def entries_of_past(past: Analysis, result: CheckResult, analysis: Analysis) -> "list[BaselineEntry]":
    """The findings of an earlier commit, as a baseline for today's result."""
    return baseline_entry.entries_of(moves.as_of_today(check(past).occurrences, result.occurrences, past, analysis))
