"""Choosing as many recommendations as can be carried out together without a new error."""

from collections import ChainMap, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from reslint.kube.quantity import ZERO
from reslint.kube.quota import ResourceQuota, canonical_key
from reslint.model.admitted import AdmittedWorkload
from reslint.sizing.problems import NewProblem, ProblemFinder, ResizesByWorkload
from reslint.sizing.recommend import Resize, TiedResizes

# In billionths, by the identity of a quota and one of its keys.
_Amounts = dict[tuple[int, str], int]


class QuotaGrowth(NamedTuple):
    """What some recommendations ask of the quotas."""

    # How much more all the pods are charged together.
    total: _Amounts
    # What one pod is then charged. A rollout needs room for one more.
    pod: _Amounts


def inadmissible(groups: Sequence[TiedResizes], finder: ProblemFinder) -> dict[TiedResizes, str]:
    """The groups to leave out, each with the reason."""
    by_itself = _Choice(finder, with_quotas=False)
    for same_workloads in _partition(groups, lambda resize: resize.admitted):
        by_itself.take_most(same_workloads)
    remaining = [group for group in groups if group not in by_itself.refused]
    together = _Choice(finder, with_quotas=True)
    for same_namespaces in _partition(remaining, lambda resize: resize.admitted.namespace):
        together.take_most(same_namespaces)
    return by_itself.refused | together.refused


def _partition(groups: Iterable[TiedResizes], key: Callable[[Resize], Hashable]) -> Iterable[list[TiedResizes]]:
    parts = defaultdict(list)
    for group in groups:
        parts[frozenset(map(key, group))].append(group)
    return parts.values()


class _Choice:
    """The groups taken so far. Each further one is tried on top of them."""

    def __init__(self, finder: ProblemFinder, *, with_quotas: bool) -> None:
        self._finder = finder
        self._with_quotas = with_quotas
        self._taken: dict[AdmittedWorkload, frozenset[Resize]] = {}
        self._growths: dict[TiedResizes, QuotaGrowth] = {}
        # Growth that a quota had no room for, and the reason to give for any that is at least as large.
        self._too_large: list[tuple[QuotaGrowth, str]] = []
        self.refused: dict[TiedResizes, str] = {}

    def take_most(self, groups: Sequence[TiedResizes]) -> None:
        """What is refused gets another try as long as others are taken, since they may have made room."""
        # What shrinks goes first and makes room. The smallest growth follows, so that as many as possible fit.
        waiting = sorted(groups, key=self._order) if self._with_quotas else list(groups)
        while waiting:
            self._too_large.clear()
            refused = self._take_by_halves(waiting)
            waiting = refused if len(refused) < len(waiting) else []

    def _take_by_halves(self, groups: Sequence[TiedResizes]) -> list[TiedResizes]:
        """Takes all at once, or else each half in turn. Returns those that were refused."""
        hopeless = {group: reason for group in groups if (reason := self._known_objection(group))}
        self.refused |= hopeless
        hopeful = [group for group in groups if group not in hopeless]
        if not hopeful or self._take(hopeful):
            return list(hopeless)
        if len(hopeful) == 1:
            return [*hopeful, *hopeless]
        middle = len(hopeful) // 2
        return [*self._take_by_halves(hopeful[:middle]), *self._take_by_halves(hopeful[middle:]), *hopeless]

    def _take(self, groups: Sequence[TiedResizes]) -> bool:
        added = self._finder.by_workload(resize for group in groups for resize in group)
        added = {admitted: own | self._taken.get(admitted, frozenset()) for admitted, own in added.items()}
        changed: ResizesByWorkload = ChainMap(added, self._taken)
        own_problem = _blocking(self._finder.of_workloads(changed, added))
        problem = own_problem or (_blocking(self._finder.of_quotas(changed, added)) if self._with_quotas else None)
        if problem is None:
            self._taken |= added
            for group in groups:
                self.refused.pop(group, None)
        elif len(groups) == 1:
            self.refused[groups[0]] = f"with it, {problem}"
            if own_problem is None:
                self._remember(groups[0], problem, is_own_rollout=problem.admitted in added)
        return problem is None

    def _remember(self, group: TiedResizes, problem: NewProblem, *, is_own_rollout: bool) -> None:
        """Judging a quota means going through its whole namespace, so it is not done again for a larger growth."""
        growth = self._growth(group)
        if any(amount > 0 for amount in growth.total.values()):
            reason = f"there is no room for it, since even with a change that is no larger, {problem}"
            self._too_large.append((growth if is_own_rollout else growth._replace(pod={}), reason))

    def _known_objection(self, group: TiedResizes) -> str:
        for refused, reason in self._too_large:
            growth = self._growth(group)
            if _is_at_least(growth.total, refused.total) and _is_at_least(growth.pod, refused.pod):
                return reason
        return ""

    def _order(self, group: TiedResizes) -> tuple[int, int]:
        amounts = self._growth(group).total.values()
        return max(amounts, default=0), sum(amounts)

    def _growth(self, group: TiedResizes) -> QuotaGrowth:
        if group not in self._growths:
            growth = self._growths[group] = QuotaGrowth({}, {})
            for before, resizes in self._finder.by_workload(group).items():
                after = self._finder.after(before, resizes)
                for quota in before.scope.all(ResourceQuota):
                    for key in map(canonical_key, quota.hard):
                        old, new = before.charge.get(key, ZERO), after.charge.get(key, ZERO)
                        if old != new:
                            growth.total[id(quota), key] = (new - old).nanos * before.counts.steady
                            growth.pod[id(quota), key] = new.nanos
        return self._growths[group]


def _blocking(problems: Iterable[NewProblem]) -> NewProblem | None:
    return next((problem for problem in problems if problem.blocks), None)


def _is_at_least(amounts: _Amounts, others: _Amounts) -> bool:
    return all(amounts.get(key, 0) >= other for key, other in others.items() if other > 0)
