"""From an analysis to the report of `check`."""

from collections.abc import Iterable
from typing import NamedTuple

from reslint.engine.analysis import Analysis
from reslint.engine.notices import broken_context
from reslint.engine.rules import Found, Runner
from reslint.engine.selection import Selection
from reslint.engine.suppress import Suppressor
from reslint.finding import RANK, Finding, Related
from reslint.manifest.records import UNREAD
from reslint.model.units import Source
from reslint.render.base import NOT_ON_PATH
from reslint.workspace.repository import STDIN, Repository

_FAULT = "reslint failed"
# Their fields name a policy or a rule, and each that is broken at a place needs its own remedy.
_SEVERAL_AT_ONE_PLACE = frozenset(
    {"unused-suppression", "conflicting-limit-ranges", "limit-range-violation"}
    | {"quota-exceeded", "rollout-blocked-by-quota", "autoscaling-exceeds-quota"}
)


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
    if finding.rule == "not-checked" and finding.message.endswith(NOT_ON_PATH):
        return finding.message
    if finding.span.approximate and finding.object:
        return finding.rule, finding.span, finding.object.kind, finding.object.name, finding.container, finding.fields
    is_one_of_several = finding.rule in _SEVERAL_AT_ONE_PLACE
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
    selection = Selection(analysis.settings, repository)
    runner = Runner(analysis, selection)
    found = _without_gaps_of_defaults(runner.run(), analysis)
    if found:
        from reslint.engine.places import relocate

        found = _without_repeats_of_renders(relocate(found, analysis))
    context = {source.path for source in analysis.context}
    found = [
        pair for pair in found if pair[1].span.path not in context and not repository.is_excluded(pair[1].span.path)
    ]
    suppressor = Suppressor(analysis, selection, runner)
    kept: list[Finding] = []
    suppressed: list[Finding] = []
    for pair in found:
        (suppressed if suppressor.covers(pair) else kept).append(pair[1])
    kept += suppressor.unused()
    subjects = [subject for subject in runner.subjects if not _is_excused(subject.source, analysis)]
    unchecked = {
        (flaw.span.path if flaw.kind == "template" else flaw.span)
        for subject in subjects
        for flaw in subject.manifest.flaws
        if flaw.kind in UNREAD
    }
    unchecked |= {
        w.span for s in subjects for block in s.manifest.blocks for w in block.quantities if w.state == "too-large"
    }
    unread = {subject.source.path for subject in subjects if _is_unread(subject.source)}
    named = [path for path in repository.named_manifests if path not in unread]
    messages = (*(f.message for _, f in found), *(flaw.text for s in subjects for flaw in s.manifest.flaws))
    return Report(
        repository,
        kept,
        files=sum(map(repository.exists, named)) + (repository.has_stdin and STDIN not in unread),
        workloads=len(analysis.workloads),
        partial=sum(subject.manifest.partial and not subject.source.is_input for subject in subjects),
        not_checked=len(unchecked) + len({span.path for span, _ in broken_context(analysis)}),
        suppressed=len(fold(suppressed)),
        unjudged=analysis.unjudged,
        has_fault=any(message.startswith(_FAULT) for message in messages),
    )


def _is_unread(source: Source) -> bool:
    return all(any(flaw.kind in UNREAD for flaw in m.flaws) and not m.workloads for m in source.manifests)


def _variants(source: Source, analysis: Analysis) -> list[Source]:
    """For a chart's default values: the renders that build on them."""
    if source.render is None or not source.render.is_default:
        return []
    return analysis.variants.get(source.render.family, [])


def _is_excused(source: Source, analysis: Analysis) -> bool:
    """Default values need not render by themselves, if each variant does."""
    variants = _variants(source, analysis) if source.failed else []
    return bool(variants) and not any(variant.failed for variant in variants)


def _without_gaps_of_defaults(found: list[Found], analysis: Analysis) -> list[Found]:
    """Default values are like a base: what they lack is not reported if every variant supplies it."""

    def key(source: Source, finding: Finding) -> object:
        return source, finding.rule, finding.object and finding.object.kind, finding.container

    gaps = {key(subject.source, finding) for subject, finding in found if finding.absent}

    def is_supplied(source: Source, finding: Finding) -> bool:
        variants = _variants(source, analysis) if finding.absent else []
        return bool(variants) and not any(variant.failed or key(variant, finding) in gaps for variant in variants)

    return [(s, f) for s, f in found if not _is_excused(s.source, analysis) and not is_supplied(s.source, f)]


def _without_repeats_of_renders(found: list[Found]) -> list[Found]:
    """A patch is checked as written too. Where a render reports the same place, its finding says more."""
    rendered = {
        (finding.rule, span)
        for subject, finding in found
        if subject.source.render
        for span in (finding.span, *(related.span for related in finding.related))
    }
    return [(s, f) for s, f in found if not s.source.is_input or (f.rule, f.span) not in rendered]
