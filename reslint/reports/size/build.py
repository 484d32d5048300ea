"""Building the report of `size`."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from reslint.edits import apply_all
from reslint.engine.analysis import Analysis
from reslint.kube.quantity import ZERO, Quantity
from reslint.kube.resources import COMPUTE, CPU
from reslint.model.admitted import AdmittedWorkload
from reslint.model.environment import can_run_together
from reslint.model.namespaces import deployed_namespaces
from reslint.project import Project
from reslint.reports.common import coverage_of, ref_of, with_names
from reslint.reports.size.records import (
    ChangedFile,
    Evidence,
    FileChanges,
    LeftChange,
    SizedContainer,
    SizedResource,
    SizedValue,
    SizedWorkload,
    SizeReport,
    SizeTotal,
    SizingEffect,
    SizingProblem,
    SkippedResource,
    UnmatchedUsage,
)
from reslint.settings import UsageError
from reslint.sizing.effects import effects
from reslint.sizing.problems import NewProblem, ProblemFinder
from reslint.sizing.recommend import Recommendation, Resize, recommend
from reslint.sizing.rewrite import Rewrite, rewrite
from reslint.span import Span
from reslint.usage.series import Unmatched
from reslint.usage.targets import Policy


def size_report(
    project: Project, policy: Policy, names: Sequence[str], change: Literal["plan", "write"] | None
) -> SizeReport:
    if not project.options.usage:
        raise UsageError("give measured usage with --usage FILE, such as the output of `kubectl top pod --containers`")
    if math.isnan(policy.cpu_percentile + policy.memory_headroom):
        raise UsageError("--cpu-percentile and --memory-headroom take a number")
    if change == "write" and "-" in project.paths:
        raise UsageError("standard input cannot be changed: use --diff")
    analysis = project.analysis
    workloads = with_names(analysis.workloads, names)
    recommendations = {admitted: found for admitted in workloads if (found := recommend(admitted, policy))}
    resizes = [resize for found in recommendations.values() for resize in found.resizes]
    finder = ProblemFinder(analysis)
    problems: dict[AdmittedWorkload | None, list[SizingProblem]] = defaultdict(list)
    for problem in finder.of_all(resizes):
        problems[problem.admitted if problem.admitted in recommendations else None].append(_problem(problem))
    places = analysis.locate((admitted.meta.span for admitted in recommendations), exact=False)
    sized = {a: _workload(a, found, places[a.meta.span], problems[a]) for a, found in recommendations.items()}
    report = SizeReport(
        coverage=coverage_of(project),
        cpu_percentile=policy.cpu_percentile,
        memory_headroom=policy.memory_headroom,
        workloads=tuple(sized.values()),
        totals=tuple(_totals(analysis, recommendations)),
        problems=tuple(problems[None]),
        unmeasured=tuple(ref_of(admitted) for admitted in workloads if admitted not in sized),
        unmatched=tuple(map(_unmatched, analysis.measurements.unmatched)),
    )
    if change is None:
        return report
    rewritten = rewrite(analysis, finder, resizes)
    if change == "write":
        apply_all(rewritten.changes, analysis.repository)
    return report._replace(changes=_changes(rewritten, sized, is_written=change == "write"))


def _workload(
    admitted: AdmittedWorkload, recommendation: Recommendation, span: Span, problems: Sequence[SizingProblem]
) -> SizedWorkload:
    by_container: dict[str, list[SizedResource]] = defaultdict(list)
    for resize in recommendation.resizes:
        by_container[resize.container].append(_resource(resize))
    found = effects(admitted, recommendation.after, recommendation.resizes)
    return SizedWorkload(
        ref=ref_of(admitted),
        span=span,
        pods=admitted.counts.steady,
        container_count=len(admitted.pod.containers),
        qos_now=admitted.qos,
        qos_recommended=recommendation.after.qos,
        containers=tuple(
            SizedContainer(name, tuple(own), admitted.usage[name].mean_throttled) for name, own in by_container.items()
        ),
        skipped=tuple(SkippedResource(one.container, one.resource, one.reason) for one in recommendation.skipped),
        effects=tuple(SizingEffect(effect.kind, effect.message) for effect in found),
        problems=tuple(problems),
    )


def _resource(resize: Resize) -> SizedResource:
    measured, resource = resize.measured, resize.resource
    samples = measured.cpu if resource == CPU else measured.memory
    peak = Quantity.of_milli(max(samples)) if resource == CPU else resize.used
    evidence: Evidence = "vpa" if resource in measured.estimated else "thin" if resource in measured.thin else "samples"
    request = SizedValue("requests", resize.now("requests"), resize.used, resize.request)
    limit = SizedValue("limits", resize.now("limits"), peak, resize.limit)
    return SizedResource(resource, request, limit, len(samples), evidence)


def _problem(problem: NewProblem) -> SizingProblem:
    workload = ref_of(problem.admitted) if problem.admitted else None
    return SizingProblem(problem.rule, problem.message, problem.blocks, workload, problem.container)


def _unmatched(left: Unmatched) -> UnmatchedUsage:
    kind = "Pod" if left.owner.kind is None else left.owner.kind or None
    return UnmatchedUsage(left.owner.namespace, kind, left.owner.name, left.container, left.reason)


def _totals(analysis: Analysis, sized: Mapping[AdmittedWorkload, Recommendation]) -> Iterator[SizeTotal]:
    """Alternatives, such as two overlays, get a total each."""
    if can_run_together(list(sized)):
        yield from [_total("", sized)] if sized else ()
        return
    for deployed in deployed_namespaces(analysis.all_workloads, sized):
        if own := {admitted: sized[admitted] for admitted in deployed.workloads if admitted in sized}:
            units = ", ".join(dict.fromkeys(admitted.unit.name for admitted in own))
            where = deployed.variant or deployed.environment or units
            yield _total(f"{deployed.name} in {where}" if deployed.name else where, own)


def _total(label: str, sized: Mapping[AdmittedWorkload, Recommendation]) -> SizeTotal:
    now, recommended = dict.fromkeys(COMPUTE, ZERO), dict.fromkeys(COMPUTE, ZERO)
    for admitted, recommendation in sized.items():
        for resource in COMPUTE:
            now[resource] += admitted.requests.get(resource, ZERO) * admitted.counts.steady
            recommended[resource] += recommendation.after.requests.get(resource, ZERO) * admitted.counts.steady
    return SizeTotal(label, sum(admitted.counts.steady for admitted in sized), now, recommended)


def _changes(rewritten: Rewrite, sized: Mapping[AdmittedWorkload, SizedWorkload], *, is_written: bool) -> FileChanges:
    files = (ChangedFile(change.path, change.hunks()) for change in rewritten.changes)
    changed = dict.fromkeys(resize.admitted for resize in rewritten.made)
    left = (LeftChange(ref_of(r.admitted), r.container, r.resource, reason) for r, reason in rewritten.left.items())
    return FileChanges(is_written, tuple(files), tuple(sized[admitted] for admitted in changed), tuple(left))
