"""Which workloads share a namespace, and what they take of its quotas. Alternatives are never added up."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from reslint.kube.quantity import ZERO, Format, Quantity
from reslint.kube.quota import ResourceQuota, canonical_key, covers, is_pod_key
from reslint.model.admitted import AdmittedWorkload
from reslint.model.alternatives import are_copies
from reslint.model.scope import Match
from reslint.model.units import Source, Unit

Stage = Literal["steady", "autoscaled", "peak"]
STAGES: tuple[Stage, ...] = ("steady", "autoscaled", "peak")
Usage = dict[str, Quantity]


def usage(workloads: Iterable[AdmittedWorkload], stage: Stage) -> Usage:
    """What the pods of these workloads are charged, by canonical quota key. Refused pods take nothing."""
    # Plain integers, since this runs for every key of every workload.
    nanos: dict[str, int] = defaultdict(int)
    formats: dict[str, Format] = {}
    for admitted in workloads:
        if admitted.creates_pods:
            pods: int = getattr(admitted.counts, stage)
            kept = admitted.workload.scale.finished if stage == "peak" else 0
            for key, amount in admitted.charge.items():
                if not nanos[key]:
                    formats[key] = amount.format
                nanos[key] += amount.nanos * (pods + kept if key == "count/pods" else pods)
    return {key: Quantity(total, formats[key]) for key, total in nanos.items()}


class QuotaCharges:
    """One quota, and the workloads that it is charged for."""

    def __init__(self, match: Match, quota: ResourceQuota, members: list[AdmittedWorkload]) -> None:
        self.match = match
        self.quota = quota
        self.members = members
        self.keys = [key for key in quota.hard if is_pod_key(key)]

    def only(self, members: list[AdmittedWorkload]) -> "QuotaCharges":
        """For some of its members. With all of them it is itself, and keeps the sums that it has made."""
        return self if len(members) == len(self.members) else QuotaCharges(self.match, self.quota, members)

    def used(self, stage: Stage) -> Usage:
        """By the quota's own keys."""
        return self.own_keys(usage(self.members, stage))

    def own_keys(self, used: Usage) -> Usage:
        return {key: used.get(canonical_key(key), ZERO) for key in self.keys}

    def exceeded(self, used: Usage) -> list[str]:
        return [key for key in self.keys if used[key] > self.quota.hard[key].quantity]

    @cached_property
    def certain(self) -> "QuotaCharges":
        """With only what is sure to be charged."""
        certain = (admitted.certain for admitted in self.members)
        return QuotaCharges(self.match, self.quota, [a for a in certain if any(q is self.quota for q in a.quotas)])

    @cached_property
    def always_used(self) -> Usage:
        """At rest, without what only runs now and then."""
        return self.own_keys(usage((a for a in self.members if not a.workload.scale.intermittent), "steady"))

    @cached_property
    def _headroom(self) -> list[tuple[str, str, int]]:
        hard, used = self.quota.hard, self.always_used
        return [(key, canonical_key(key), (hard[key].quantity - used[key]).nanos) for key in self.keys]

    def room_for(self, admitted: AdmittedWorkload) -> tuple[int, str] | None:
        """How many more pods of this workload fit at rest, and the key that runs out first."""
        charge = admitted.charge
        fitting = [
            (max(left // amount.nanos, 0), key)
            for key, charged_as, left in self._headroom
            if (amount := charge.get(charged_as, ZERO)).nanos > 0
        ]
        return min(fitting, key=lambda pair: pair[0], default=None)


class DeployedNamespace(NamedTuple):
    """One namespace, with one choice among the alternatives of its workloads."""

    name: str | None
    units: list[Unit]
    workloads: list[AdmittedWorkload]
    quota_charges: list[QuotaCharges]
    # The file that this choice is made for, where one folder holds several alternatives.
    variant: str | None = None


def _home(admitted: AdmittedWorkload) -> str | None:
    """The namespace that it names, or else that of a quota that it is assumed to go with."""
    quotas = (m.namespace for m in admitted.scope.matches if isinstance(m.object, ResourceQuota) and m.namespace)
    return admitted.namespace or next(quotas, None)


def deployed_namespaces(
    workloads: Iterable[AdmittedWorkload], named: Iterable[AdmittedWorkload]
) -> list[DeployedNamespace]:
    """Those that hold one of the named workloads, or a copy of it."""
    named = set(named)
    groups: dict[tuple[str | None, Unit | None], list[AdmittedWorkload]] = defaultdict(list)
    for admitted in workloads:
        name = _home(admitted)
        groups[name, admitted.unit if name is None or admitted.unit.is_environment else None].append(admitted)
    found: list[DeployedNamespace] = []
    for (name, _), members in groups.items():
        seen: dict[object, DeployedNamespace] = {}
        wanted = {(admitted.unit, _identity(admitted)) for admitted in members if admitted in named}
        choices = list(_choices(members)) if wanted else []
        for chosen, home, variant in choices:
            if named.isdisjoint(chosen) and (variant or wanted.isdisjoint((a.unit, _identity(a)) for a in chosen)):
                continue
            units = list(dict.fromkeys(admitted.unit for admitted in chosen))
            deployed = DeployedNamespace(name, units, chosen, _quota_charges(name, chosen, home), variant)
            # Folders that are copies of each other give the same figures, and are listed once.
            first = seen.setdefault(_figures(deployed) if len(choices) > 1 else None, deployed)
            first.units[:] = dict.fromkeys((*first.units, *units))
        found += seen.values()
    return sorted(found, key=lambda deployed: (deployed.name or "", [unit.name for unit in deployed.units]))


def _identity(admitted: AdmittedWorkload) -> object:
    return (admitted.meta.kind, admitted.meta.name) if admitted.meta.has_fixed_name else id(admitted)


def _figures(deployed: DeployedNamespace) -> object:
    rendered = frozenset(admitted.source for admitted in deployed.workloads if admitted.source.render)
    workloads = frozenset((_identity(a), a.counts, frozenset(a.charge.items())) for a in deployed.workloads)
    return rendered, workloads, tuple(id(charges.quota) for charges in deployed.quota_charges)


def _families(unit: Unit) -> set[str]:
    return {source.render.family for source in unit.sources[:1] if source.render}


def _choices(members: list[AdmittedWorkload]) -> Iterator[tuple[list[AdmittedWorkload], Unit | None, str | None]]:
    """For each unit with alternatives: its own workloads, and those elsewhere that have none."""
    copies: dict[object, list[AdmittedWorkload]] = defaultdict(list)
    by_unit: dict[Unit, list[AdmittedWorkload]] = defaultdict(list)
    by_family: dict[str, set[Unit]] = defaultdict(set)
    for admitted in members:
        copies[_identity(admitted)].append(admitted)
        by_unit[admitted.unit].append(admitted)
    for unit in by_unit:
        for family in _families(unit):
            by_family[family].add(unit)
    contested = {admitted.unit for same in copies.values() if len(same) > 1 for admitted in same}
    contested.update(*(units for units in by_family.values() if len(units) > 1))
    if not contested:
        yield members, None, None
        return
    undisputed = [same[0] for same in copies.values() if are_copies([admitted.workload for admitted in same])]
    for unit, own in by_unit.items():
        if unit in contested:
            taken = set(map(_identity, own))
            siblings = set().union(*(by_family[family] for family in _families(unit)))
            elsewhere = [a for a in undisputed if _identity(a) not in taken and a.unit not in siblings]
            for chosen, variant in _within_unit(own):
                yield chosen + elsewhere, unit, variant


def _within_unit(own: list[AdmittedWorkload]) -> Iterator[tuple[list[AdmittedWorkload], str | None]]:
    copies: dict[object, list[AdmittedWorkload]] = defaultdict(list)
    for admitted in own:
        copies[_identity(admitted)].append(admitted)
    settled = []
    rivals: dict[Source, dict[object, AdmittedWorkload]] = defaultdict(dict)
    for identity, same in copies.items():
        if are_copies([(a.workload, [id(m.object) for m in a.scope.matches]) for a in same]):
            settled.append(same[0])
        else:
            for admitted in same:
                rivals[admitted.source][identity] = admitted
    if not rivals:
        yield settled, None
    for source, chosen in rivals.items():
        yield settled + list(chosen.values()), None if source.render else source.path


def _quota_charges(name: str | None, chosen: Sequence[AdmittedWorkload], home: Unit | None) -> list[QuotaCharges]:
    matches: dict[int, Match] = {}
    for admitted in chosen:
        for match in admitted.scope.matches:
            if isinstance(match.object, ResourceQuota) and not match.refused:
                matches.setdefault(id(match.object), match)
    own = {quota.meta.name: quota for a in chosen if a.unit is home for quota in a.scope.all(ResourceQuota)}
    quota_charges = []
    for match in matches.values():
        quota = match.object
        assert isinstance(quota, ResourceQuota)
        if own.get(quota.meta.name, quota) is quota:
            members = [
                admitted for admitted in chosen if _is_charged(admitted, quota, match.namespace == name is not None)
            ]
            quota_charges.append(QuotaCharges(match, quota, members))
    return quota_charges


def _is_charged(admitted: AdmittedWorkload, quota: ResourceQuota, names_namespace: bool) -> bool:
    namesakes = [other for other in admitted.scope.all(ResourceQuota) if other.meta.name == quota.meta.name]
    # A workload elsewhere counts towards a rendered quota too, unless it has its own of that name.
    is_in_scope = are_copies([quota, *namesakes]) if namesakes else names_namespace and admitted.namespace is not None
    return is_in_scope and covers(quota, admitted.pod)
