"""From an analysis to the report of `check`."""

from collections.abc import Iterable
from typing import NamedTuple

from reslint.checks.registry import RULES
from reslint.engine.analysis import Analysis
from reslint.engine.defaults import is_excused, without_gaps_of_defaults
from reslint.engine.notices import broken_context
from reslint.engine.precedence import without_repeats_of_renders
from reslint.engine.rules import Runner
from reslint.engine.selection import Selection
from reslint.engine.suppress import Suppressor
from reslint.finding import RANK, Finding, Related
from reslint.manifest.flaws import NotRead, Unfilled
from reslint.model.units import Source
from reslint.workspace.repository import STDIN, Repository


class Report(NamedTuple):
    repository: Repository
    # One for each unit that reaches a line. `findings` folds them.
    occurrences: list[Finding]
    files: int = 0
    workloads: int = 0
    # Workloads that are patches or fragments, of which only the values were checked.
    partial: int = 0
    not_checked: int = 0
    suppressed: int = 0
    # Known from a baseline or from an earlier commit.
    baselined: int = 0
    fixed: int = 0
    # Entries of the baseline that match nothing any more.
    stale: tuple[str, ...] = ()
    # Files on which there is no full verdict, since they or their renders could not be read.
    unjudged: frozenset[str] = frozenset()
    # reslint itself failed on some input. No suppression or baseline hides that.
    has_fault: bool = False

    @property
    def findings(self) -> list[Finding]:
        return fold(self.occurrences)


def place_key(finding: Finding) -> object:
    """Equal for findings that one edit would mend."""
    # The second test stands in until renderers say that a tool is missing.
    if finding.shared_cause or finding.message.endswith("is not on PATH"):
        return finding.rule, finding.shared_cause or finding.message
    if finding.span.approximate and finding.object:
        return finding.rule, finding.span, finding.object.kind, finding.object.name, finding.container, finding.fields
    is_one_of_several = RULES[finding.rule].several_at_one_place
    return finding.rule, finding.span, finding.fields if is_one_of_several or not finding.object else ()


def fold(occurrences: Iterable[Finding]) -> list[Finding]:
    """One finding for each line, however many overlays or values files reach it, in a fixed order."""
    folded: dict[object, Finding] = {}
    for finding in occurrences:
        key = place_key(finding)
        first = folded.setdefault(key, finding)
        if first is not finding:
            best, other = (finding, first) if RANK[finding.severity] > RANK[first.severity] else (first, finding)
            related = best.related
            # Overlays may lack different values, and the one message must not speak for all.
            if best.absent and other.fields != best.fields and other.units != best.units:
                related += (Related(f"in {', '.join(other.units)}: {other.message}", other.span),)
            folded[key] = best._replace(units=tuple(sorted({*first.units, *finding.units})), related=related)
    return sorted(folded.values(), key=lambda finding: (finding.span, finding.rule, finding.message))


def check(analysis: Analysis) -> Report:
    repository = analysis.repository
    selection = Selection(analysis)
    runner = Runner(analysis, selection)
    found = without_gaps_of_defaults(runner.run(), analysis)
    if found:
        from reslint.engine.places import relocate

        found = without_repeats_of_renders(relocate(found, analysis))
    context = {source.path for source in analysis.context}
    found = [
        pair for pair in found if pair[1].span.path not in context and not repository.is_excluded(pair[1].span.path)
    ]
    suppressor = Suppressor(analysis, selection, runner.subjects)
    kept: list[Finding] = []
    suppressed: list[Finding] = []
    for pair in found:
        (suppressed if suppressor.covers(pair) else kept).append(pair[1])
    kept += suppressor.unused()
    subjects = [subject for subject in runner.subjects if not is_excused(subject.source, analysis)]
    unchecked = {
        (flaw.span.path if isinstance(flaw, Unfilled) else flaw.span)
        for subject in subjects
        for flaw in subject.manifest.unread
    }
    unchecked |= {
        w.span for s in subjects for block in s.manifest.blocks for w in block.quantities if w.state == "too-large"
    }
    unread = {subject.source.path for subject in subjects if _is_unread(subject.source)}
    named = [path for path in repository.named_manifests if path not in unread]
    flaws = (flaw for subject in subjects for flaw in subject.manifest.flaws if isinstance(flaw, NotRead))
    return Report(
        repository,
        kept,
        files=sum(map(repository.exists, named)) + (repository.has_stdin and STDIN not in unread),
        workloads=len(analysis.workloads),
        partial=sum(subject.manifest.partial and not subject.source.is_input for subject in subjects),
        not_checked=len(unchecked) + len({span.path for span, _ in broken_context(analysis)}),
        suppressed=len(fold(suppressed)),
        unjudged=analysis.unjudged,
        has_fault=any(finding.is_fault for _, finding in found) or any(flaw.reason == "fault" for flaw in flaws),
    )


def _is_unread(source: Source) -> bool:
    return all(m.is_unread and not m.workloads for m in source.manifests)
