"""A chart's default values are like a base: they need not be complete if every use of the chart completes them."""

from reslint.engine.analysis import Analysis
from reslint.engine.subjects import SubjectFinding
from reslint.finding import Finding
from reslint.model.units import Source


def is_excused(source: Source, analysis: Analysis) -> bool:
    """Default values need not render by themselves, if each variant does."""
    variants = analysis.completing_variants.get(source, []) if source.failed else []
    return bool(variants) and not any(variant.failed for variant in variants)


def without_gaps_of_defaults(found: list[SubjectFinding], analysis: Analysis) -> list[SubjectFinding]:
    """Default values are like a base: what they lack is not reported if every variant supplies it."""

    def key(source: Source, finding: Finding) -> object:
        return source, finding.rule, finding.object and finding.object.kind, finding.container

    gaps = {key(subject.source, finding) for subject, finding in found if finding.absent}

    def is_supplied(source: Source, finding: Finding) -> bool:
        variants = analysis.completing_variants.get(source, []) if finding.absent else []
        return bool(variants) and not any(variant.failed or key(variant, finding) in gaps for variant in variants)

    return [(s, f) for s, f in found if not is_excused(s.source, analysis) and not is_supplied(s.source, f)]
