"""`diff`: workloads and namespaces, before and after."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from reslint.engine.analysis import Analysis
from reslint.kube.quantity import ZERO
from reslint.sources.applied import Applied
from reslint.sources.namespaces import Tenancy, Usage, tenancies, usage
from reslint.span import Span

T = TypeVar("T")


def difference(before: Usage, after: Usage) -> Usage:
    changes = {key: after.get(key, ZERO) - before.get(key, ZERO) for key in sorted({*before, *after})}
    return {key: change for key, change in changes.items() if change}


class WorkloadChange(NamedTuple):
    before: Applied | None
    after: Applied | None

    @property
    def latest(self) -> Applied:
        applied = self.after or self.before
        assert applied
        return applied

    @property
    def delta(self) -> Usage:
        """At rest."""
        before, after = (usage([applied] if applied else [], "steady") for applied in self)
        return difference(before, after)


class QuotaChange(NamedTuple):
    quota: str
    key: str
    # Each is what is used at rest and what is allowed, by "used" and "hard"; empty where there is no such quota.
    before: Usage
    after: Usage


class NamespaceChange(NamedTuple):
    tenancy: Tenancy
    before: Usage
    after: Usage
    quotas: list[QuotaChange]


class Comparison(NamedTuple):
    commit: str
    workloads: list[WorkloadChange]
    namespaces: list[NamespaceChange]
    total: Usage
    # Some workloads changed in several alternatives, of which the total takes the largest.
    has_alternatives: bool
    # What could not be read or rendered on one side, and is left out on both.
    unchecked: list[tuple[Span, str]]


def _pair(
    before: Iterable[T], after: Iterable[T], keys: Sequence[Callable[[T], Hashable]]
) -> list[tuple[T | None, T | None]]:
    """By the first key, then what is left by the next, and so on."""
    pairs: list[tuple[T | None, T | None]] = []
    old, new = list(before), list(after)
    for key in keys:
        waiting: dict[Hashable, list[T]] = defaultdict(list)
        for thing in reversed(old):
            waiting[key(thing)].append(thing)
        unpaired = []
        for thing in new:
            if partners := waiting[key(thing)]:
                pairs.append((partners.pop(), thing))
            else:
                unpaired.append(thing)
        old, new = [thing for things in waiting.values() for thing in things], unpaired
    return [*pairs, *((thing, None) for thing in old), *((None, thing) for thing in new)]


def _state(applied: Applied | None) -> object:
    return applied and (applied.counts, applied.charge, applied.qos, applied.creates_pods, applied.is_unknown)


def _quota_figures(tenancy: Tenancy | None) -> dict[tuple[str, str], Usage]:
    return {
        (account.quota.meta.name, key): {"used": used, "hard": account.quota.hard[key].quantity}
        for account in (tenancy.accounts if tenancy else ())
        for key, used in account.used("steady").items()
    }


def _namespace_change(before: Tenancy | None, after: Tenancy | None) -> NamespaceChange:
    old, new = _quota_figures(before), _quota_figures(after)
    quotas = [QuotaChange(*key, old.get(key, {}), new.get(key, {})) for key in sorted({*old, *new})]
    tenancy = after or before
    assert tenancy
    sums = (usage(one.workloads if one else [], "steady") for one in (before, after))
    return NamespaceChange(tenancy, next(sums), next(sums), [one for one in quotas if one.before != one.after])


def compare(commit: str, before: Analysis, after: Analysis, is_named: Callable[[str], bool]) -> Comparison:
    """Both analyses cover the whole repository; `is_named` says which files to report on."""
    # A render that fails or a file that breaks has not removed its workloads.
    unjudged = {
        source.path
        for analysis in (before, after)
        for _, source, manifest in analysis.manifests()
        if any(flaw.kind in ("unreadable", "template", "syntax", "shape") for flaw in manifest.flaws)
    }
    keys: list[Callable[[Applied], Hashable]] = [
        lambda applied: (applied.unit.name, applied.source.path, applied.ref),
        lambda applied: (applied.unit.name, applied.ref),
        lambda applied: (applied.source.render is None, applied.ref),
    ]
    pairs = [WorkloadChange(*pair) for pair in _pair(before.all_workloads, after.all_workloads, keys)]
    lost = {one.latest for one in pairs if None in one and one.latest.source.path in unjudged}
    pairs = [one for one in pairs if one.latest not in lost and any(is_named(p) for a in one if a for p in a.inputs())]
    changes = [one for one in pairs if _state(one.before) != _state(one.after)]
    changes.sort(key=lambda one: (one.latest.unit.name, one.latest.namespace or "", one.latest.meta.name))
    alternatives: dict[object, list[Usage]] = defaultdict(list)
    for change in changes:
        alternatives[change.latest.ref].append(change.delta)
    total: Usage = {}
    for deltas in alternatives.values():
        for key in {key for delta in deltas for key in delta}:
            total[key] = total.get(key, ZERO) + max((d.get(key, ZERO) for d in deltas), key=lambda q: abs(q.nanos))
    return Comparison(
        commit,
        changes,
        _namespace_changes(before, after, {applied for one in pairs for applied in one if applied}, lost),
        difference({}, total),
        any(len(deltas) > 1 for deltas in alternatives.values()),
        [pair for pair in dict.fromkeys((*after.unchecked(), *before.unchecked())) if is_named(pair[0].path)],
    )


def _namespace_changes(
    before: Analysis, after: Analysis, named: set[Applied], lost: set[Applied]
) -> list[NamespaceChange]:
    keys: list[Callable[[Tenancy], Hashable]] = [
        lambda tenancy: (tenancy.name, tenancy.variant, frozenset(unit.name for unit in tenancy.units)),
        lambda tenancy: (tenancy.name, tenancy.units[0].name),
        lambda tenancy: tenancy.name or id(tenancy),
    ]
    old, new = (tenancies((a for a in side.all_workloads if a not in lost), named) for side in (before, after))
    changes = (_namespace_change(*pair) for pair in _pair(old, new, keys))
    changed = [change for change in changes if change.quotas or difference(change.before, change.after)]
    return sorted(changed, key=lambda change: (change.tenancy.name or "", change.tenancy.units[0].name))
