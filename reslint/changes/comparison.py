"""`diff`: workloads and namespaces, before and after."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from reslint.engine.analysis import Analysis
from reslint.kube.quantity import ZERO
from reslint.model.admitted import AdmittedWorkload
from reslint.model.namespaces import Charges, DeployedNamespace, charged, deployed_namespaces
from reslint.span import Span
from reslint.workspace.paths import is_within

T = TypeVar("T")


def difference(before: Charges, after: Charges) -> Charges:
    changes = {key: after.get(key, ZERO) - before.get(key, ZERO) for key in sorted({*before, *after})}
    return {key: change for key, change in changes.items() if change}


class WorkloadChange(NamedTuple):
    before: AdmittedWorkload | None
    after: AdmittedWorkload | None

    @property
    def latest(self) -> AdmittedWorkload:
        admitted = self.after or self.before
        assert admitted
        return admitted

    @property
    def delta(self) -> Charges:
        """At rest."""
        before, after = (charged([admitted] if admitted else [], "steady") for admitted in self)
        return difference(before, after)


class QuotaChange(NamedTuple):
    quota: str
    key: str
    # Each is what is used at rest and what is allowed, by "used" and "hard"; empty where there is no such quota.
    before: Charges
    after: Charges


class NamespaceChange(NamedTuple):
    deployed: DeployedNamespace
    before: Charges
    after: Charges
    quotas: list[QuotaChange]


class Comparison(NamedTuple):
    workloads: list[WorkloadChange]
    namespaces: list[NamespaceChange]
    total: Charges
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


def _state(admitted: AdmittedWorkload | None) -> object:
    return admitted and (admitted.counts, admitted.charge, admitted.qos, admitted.creates_pods, admitted.is_unknown)


def _quota_figures(deployed: DeployedNamespace | None) -> dict[tuple[str, str], Charges]:
    return {
        (charges.quota.meta.name, key): {"used": used, "hard": charges.quota.hard[key].quantity}
        for charges in (deployed.quota_charges if deployed else ())
        for key, used in charges.used("steady").items()
    }


def _namespace_change(
    before: DeployedNamespace | None, after: DeployedNamespace | None, unjudged: set[str]
) -> NamespaceChange:
    old, new = _quota_figures(before), _quota_figures(after)
    quota_charges = (charges for one in (before, after) if one for charges in one.quota_charges)
    unsure = {charges.quota.meta.name for charges in quota_charges if charges.match.source.path in unjudged}
    keys = (key for key in sorted({*old, *new}) if key[0] not in unsure or (key in old and key in new))
    quotas = [QuotaChange(*key, old.get(key, {}), new.get(key, {})) for key in keys]
    deployed = after or before
    assert deployed
    sums = (charged(one.workloads if one else [], "steady") for one in (before, after))
    return NamespaceChange(deployed, next(sums), next(sums), [one for one in quotas if one.before != one.after])


def compare(before: Analysis, after: Analysis, is_named: Callable[[str], bool]) -> Comparison:
    """Both analyses cover the whole repository; `is_named` says which files to report on."""
    # A render that fails or a file that breaks has not removed its workloads.
    unjudged = {
        source.path
        for analysis in (before, after)
        for _, source, manifest in analysis.manifests()
        if manifest.omissions
    }
    # Nor has a folder that one side cannot see into.
    gaps = [*before.repository.gaps, *after.repository.gaps]
    unjudged.update(
        admitted.source.path
        for admitted in (*before.all_workloads, *after.all_workloads)
        if any(is_within(path, gap) for gap in gaps for path in admitted.inputs())
    )
    place = _environment_key(before, after)
    keys: list[Callable[[AdmittedWorkload], Hashable]] = [
        lambda one: (one.environment, one.unit.name, one.source.path, one.ref),
        lambda one: (place(one.environment), one.unit.name, one.ref),
        lambda one: (place(one.environment), one.source.render is None, one.ref),
        # Within an environment, a workload may have moved from a plain file into a chart.
        lambda one: (place(one.environment) or id(one), one.ref),
    ]
    old, new = ([a for a in side.all_workloads if a.unit in side.selected_units] for side in (before, after))
    pairs = [WorkloadChange(*pair) for pair in _pair(old, new, keys)]
    lost = {one.latest for one in pairs if None in one and one.latest.source.path in unjudged}
    pairs = [one for one in pairs if one.latest not in lost and any(is_named(p) for a in one if a for p in a.inputs())]
    changes = [one for one in pairs if _state(one.before) != _state(one.after)]
    changes.sort(key=lambda one: (one.latest.unit.name, one.latest.namespace or "", one.latest.meta.name))
    unread = dict.fromkeys(after.unchecked())
    causes = {(span.path, cause) for span, cause in unread}
    earlier = [(s, f"at the merge base, {cause}") for s, cause in before.unchecked() if (s.path, cause) not in causes]
    named = {admitted for one in pairs for admitted in one if admitted}
    return Comparison(
        changes,
        _namespace_changes(before, after, named, lost, unjudged),
        *_total(changes),
        [pair for pair in (*unread, *earlier) if is_named(pair[0].path)],
    )


def _environment_key(before: Analysis, after: Analysis) -> Callable[[str | None], str | None]:
    """Nothing is paired across environments, except with one that is new, gone or renamed."""
    old, new = ({environment.name for environment in side.declared_environments} for side in (before, after))
    return lambda name: name if name in old and name in new else None


def _added(deltas: Iterable[Charges]) -> Charges:
    total: Charges = {}
    for delta in deltas:
        total |= {key: total.get(key, ZERO) + change for key, change in delta.items()}
    return total


def _largest(deltas: Collection[Charges]) -> Charges:
    keys = {key for delta in deltas for key in delta}
    return {key: max((delta.get(key, ZERO) for delta in deltas), key=lambda q: (abs(q.nanos), q.nanos)) for key in keys}


def _total(changes: Sequence[WorkloadChange]) -> tuple[Charges, bool]:
    """Environments that change the same workload are alternatives.

    Outside environments, so are the units of one namespace that change the same workload or render the same chart.
    """
    units: dict[Hashable, dict[Hashable, list[Charges]]] = defaultdict(lambda: defaultdict(list))
    rivals: dict[Hashable, set[Hashable]] = {}
    for change in changes:
        admitted = change.latest
        identity = admitted.ref if admitted.meta.has_fixed_name else id(admitted)
        unit: Hashable
        if admitted.environment:
            unit, ties = admitted.environment, [identity, admitted.identity]
        else:
            unit, render = (admitted.namespace, admitted.unit.name), admitted.source.render
            ties = [identity, *([(admitted.namespace, render.family)] if render else [])]
        units[unit][identity].append(change.delta)
        for tie in ties:
            rivals.setdefault(tie, set()).add(unit)
    clusters = {unit: frozenset([unit]) for unit in units}
    for tied in rivals.values():
        merged = frozenset().union(*(clusters[unit] for unit in tied))
        clusters |= dict.fromkeys(merged, merged)
    sums = {unit: _added(map(_largest, workloads.values())) for unit, workloads in units.items()}
    distinct = dict.fromkeys(clusters.values())
    total = _added(_largest([sums[unit] for unit in sorted(cluster, key=repr)]) for cluster in distinct)
    has_copies = any(len(deltas) > 1 for workloads in units.values() for deltas in workloads.values())
    return difference({}, total), has_copies or len(distinct) < len(units)


def _namespace_changes(
    before: Analysis, after: Analysis, named: set[AdmittedWorkload], lost: set[AdmittedWorkload], unjudged: set[str]
) -> list[NamespaceChange]:
    place = _environment_key(before, after)
    keys: list[Callable[[DeployedNamespace], Hashable]] = [
        lambda one: (one.environment, one.name, one.variant, frozenset(unit.name for unit in one.units)),
        lambda one: (place(one.environment), one.name, one.units[0].name),
        lambda one: (place(one.environment), one.name or id(one)),
    ]
    sides = [[admitted for admitted in side.all_workloads if admitted not in lost] for side in (before, after)]
    # A namespace is paired whole, though it may hold a named workload on one side only.
    old, new = (deployed_namespaces(workloads, workloads) for workloads in sides)
    wanted = {frozenset(one.workloads) for workloads in sides for one in deployed_namespaces(workloads, named)}

    def is_wanted(one: DeployedNamespace | None) -> bool:
        return one is not None and (frozenset(one.workloads) in wanted or not named.isdisjoint(one.workloads))

    changes = (_namespace_change(*pair, unjudged) for pair in _pair(old, new, keys) if any(map(is_wanted, pair)))
    changed = [change for change in changes if change.quotas or difference(change.before, change.after)]
    return sorted(changed, key=lambda change: (change.deployed.name or "", change.deployed.units[0].name))
