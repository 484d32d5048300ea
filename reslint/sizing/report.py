"""Everything that `reslint size` says."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from reslint.engine.analysis import Analysis
from reslint.kube.quantity import ZERO, Quantity
from reslint.kube.resources import COMPUTE
from reslint.model.admitted import AdmittedWorkload
from reslint.model.environment import can_run_together
from reslint.model.namespaces import deployed_namespaces
from reslint.sizing.effects import Effect, effects
from reslint.sizing.model import Model, Problem
from reslint.sizing.recommend import Resize, Skipped, recommend, resized
from reslint.usage.series import Unmatched
from reslint.usage.targets import Policy


class Sized(NamedTuple):
    admitted: AdmittedWorkload
    after: AdmittedWorkload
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
    unmeasured: list[AdmittedWorkload]
    unmatched: Sequence[Unmatched]

    @property
    def resizes(self) -> list[Resize]:
        return [resize for sized in self.workloads for resize in sized.resizes]


def size_report(
    analysis: Analysis,
    model: Model,
    workloads: Sequence[AdmittedWorkload],
    unmatched: Sequence[Unmatched],
    policy: Policy,
) -> SizeReport:
    sized = {}
    for admitted in workloads:
        if advice := list(recommend(admitted, policy)):
            resizes = [one for one in advice if isinstance(one, Resize)]
            skipped = [one for one in advice if isinstance(one, Skipped)]
            after = resized(admitted, resizes)
            sized[admitted] = Sized(admitted, after, resizes, skipped, list(effects(admitted, after, resizes)), [])
    general: list[Problem] = []
    for problem in model.new_problems(resize for one in sized.values() for resize in one.resizes):
        (sized[problem.admitted].problems if problem.admitted in sized else general).append(problem)
    unmeasured = [admitted for admitted in workloads if admitted not in sized]
    return SizeReport(policy, list(sized.values()), list(_totals(analysis, sized)), general, unmeasured, unmatched)


def _totals(analysis: Analysis, sized: Mapping[AdmittedWorkload, Sized]) -> Iterator[Total]:
    """Alternatives, such as two overlays, are never added together."""
    has_alternatives = not can_run_together(list(sized))
    if sized and not has_alternatives:
        yield _total("", sized.values())
    for deployed in deployed_namespaces(analysis.all_workloads, sized) if has_alternatives else ():
        if own := [sized[admitted] for admitted in deployed.workloads if admitted in sized]:
            where = deployed.variant or ", ".join(dict.fromkeys(one.admitted.unit.name for one in own))
            yield _total(f"{deployed.name} in {where}" if deployed.name else where, own)


def _total(label: str, sized: Iterable[Sized]) -> Total:
    now, recommended, pods = dict.fromkeys(COMPUTE, ZERO), dict.fromkeys(COMPUTE, ZERO), 0
    for one in sized:
        count = one.admitted.counts.steady
        pods += count
        for resource in COMPUTE:
            now[resource] += one.admitted.requests.get(resource, ZERO) * count
            recommended[resource] += one.after.requests.get(resource, ZERO) * count
    return Total(label, pods, now, recommended)
