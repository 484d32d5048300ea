"""Everything that `reslint size` says."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from reslint.engine.analysis import Analysis
from reslint.kube.quantity import ZERO, Quantity
from reslint.kube.resources import COMPUTE
from reslint.sizing.effects import Effect, effects
from reslint.sizing.model import Model, Problem
from reslint.sizing.recommend import Resize, Skipped, recommend, resized
from reslint.sources.applied import Applied
from reslint.sources.namespaces import tenancies
from reslint.usage.matching import Unmatched
from reslint.usage.targets import Policy


class Sized(NamedTuple):
    applied: Applied
    after: Applied
    resizes: list[Resize]
    skipped: list[Skipped]
    effects: list[Effect]
    problems: list[Problem]


class Total(NamedTuple):
    """The requests of the pods at rest."""

    # Empty where one total covers everything.
    label: str
    pods: int
    now: Mapping[str, Quantity]
    recommended: Mapping[str, Quantity]


class SizeReport(NamedTuple):
    policy: Policy
    workloads: list[Sized]
    totals: list[Total]
    # Those of a namespace as a whole, and of workloads that do not change themselves.
    problems: list[Problem]
    unmeasured: list[Applied]
    unmatched: Sequence[Unmatched]

    @property
    def resizes(self) -> list[Resize]:
        return [resize for sized in self.workloads for resize in sized.resizes]


def size_report(
    analysis: Analysis, model: Model, workloads: Sequence[Applied], unmatched: Sequence[Unmatched], policy: Policy
) -> SizeReport:
    sized = {}
    for applied in workloads:
        if advice := list(recommend(applied, policy)):
            resizes = [one for one in advice if isinstance(one, Resize)]
            skipped = [one for one in advice if isinstance(one, Skipped)]
            after = resized(applied, resizes)
            sized[applied] = Sized(applied, after, resizes, skipped, list(effects(applied, after, resizes)), [])
    general: list[Problem] = []
    for problem in model.new_problems(resize for one in sized.values() for resize in one.resizes):
        (sized[problem.applied].problems if problem.applied in sized else general).append(problem)
    unmeasured = [applied for applied in workloads if applied not in sized]
    return SizeReport(policy, list(sized.values()), list(_totals(analysis, sized)), general, unmeasured, unmatched)


def _totals(analysis: Analysis, sized: Mapping[Applied, Sized]) -> Iterator[Total]:
    """Alternatives, such as two overlays, are never added together."""
    namespaces: dict[tuple[str, str], list[str | None]] = {}
    for applied in sized:
        namespaces.setdefault((applied.meta.kind, applied.meta.name), []).append(applied.namespace)
    families = {a.source.render.family: a.source for a in sized if a.source.render}
    has_alternatives = any(
        len(same) > 1 and (None in same or len(set(same)) < len(same)) for same in namespaces.values()
    ) or any(families[a.source.render.family] is not a.source for a in sized if a.source.render)
    if sized and not has_alternatives:
        yield _total("", sized.values())
    for tenancy in tenancies(analysis.all_workloads, sized) if has_alternatives else ():
        if own := [sized[applied] for applied in tenancy.workloads if applied in sized]:
            where = tenancy.variant or ", ".join(dict.fromkeys(one.applied.unit.name for one in own))
            yield _total(f"{tenancy.name} in {where}" if tenancy.name else where, own)


def _total(label: str, sized: Iterable[Sized]) -> Total:
    now, recommended, pods = dict.fromkeys(COMPUTE, ZERO), dict.fromkeys(COMPUTE, ZERO), 0
    for one in sized:
        count = one.applied.counts.steady
        pods += count
        for resource in COMPUTE:
            now[resource] += one.applied.requests.get(resource, ZERO) * count
            recommended[resource] += one.after.requests.get(resource, ZERO) * count
    return Total(label, pods, now, recommended)
