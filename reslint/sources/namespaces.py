"""Which workloads share a namespace, and what they take of its quotas. Alternatives are never added up."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from reslint.kube.quantity import ZERO, Format, Quantity
from reslint.kube.quota import ResourceQuota, canonical_key, covers, is_pod_key
from reslint.sources.alternatives import are_copies
from reslint.sources.applied import Applied
from reslint.sources.scope import Match
from reslint.sources.units import Source, Unit

Stage = Literal["steady", "autoscaled", "peak"]
STAGES: tuple[Stage, ...] = ("steady", "autoscaled", "peak")
Usage = dict[str, Quantity]


def usage(workloads: Iterable[Applied], stage: Stage) -> Usage:
    """What the pods of these workloads are charged, by canonical quota key. Refused pods take nothing."""
    # Plain integers, since this runs for every key of every workload.
    nanos: dict[str, int] = defaultdict(int)
    formats: dict[str, Format] = {}
    for applied in workloads:
        if applied.creates_pods:
            pods: int = getattr(applied.counts, stage)
            kept = applied.workload.scale.finished if stage == "peak" else 0
            for key, amount in applied.charge.items():
                if not nanos[key]:
                    formats[key] = amount.format
                nanos[key] += amount.nanos * (pods + kept if key == "count/pods" else pods)
    return {key: Quantity(total, formats[key]) for key, total in nanos.items()}


class Account:
    """One quota, and the workloads that it is charged for."""

    def __init__(self, match: Match, quota: ResourceQuota, members: list[Applied]) -> None:
        self.match = match
        self.quota = quota
        self.members = members
        self.keys = [key for key in quota.hard if is_pod_key(key)]

    def only(self, members: list[Applied]) -> "Account":
        """For some of its members. With all of them it is itself, and keeps the sums that it has made."""
        return self if len(members) == len(self.members) else Account(self.match, self.quota, members)

    def used(self, stage: Stage) -> Usage:
        """By the quota's own keys."""
        return self.own_keys(usage(self.members, stage))

    def own_keys(self, used: Usage) -> Usage:
        return {key: used.get(canonical_key(key), ZERO) for key in self.keys}

    def exceeded(self, used: Usage) -> list[str]:
        return [key for key in self.keys if used[key] > self.quota.hard[key].quantity]

    @cached_property
    def certain(self) -> "Account":
        """With only what is sure to be charged."""
        certain = (applied.certain for applied in self.members)
        return Account(self.match, self.quota, [a for a in certain if any(q is self.quota for q in a.quotas)])

    @cached_property
    def always_used(self) -> Usage:
        """At rest, without what only runs now and then."""
        return self.own_keys(usage((a for a in self.members if not a.workload.scale.intermittent), "steady"))

    @cached_property
    def _headroom(self) -> list[tuple[str, str, int]]:
        hard, used = self.quota.hard, self.always_used
        return [(key, canonical_key(key), (hard[key].quantity - used[key]).nanos) for key in self.keys]

    def room_for(self, applied: Applied) -> tuple[int, str] | None:
        """How many more pods of this workload fit at rest, and the key that runs out first."""
        charge = applied.charge
        fitting = [
            (max(left // amount.nanos, 0), key)
            for key, charged_as, left in self._headroom
            if (amount := charge.get(charged_as, ZERO)).nanos > 0
        ]
        return min(fitting, key=lambda pair: pair[0], default=None)


class Tenancy(NamedTuple):
    """One namespace, with one choice among the alternatives of its workloads."""

    name: str | None
    units: list[Unit]
    workloads: list[Applied]
    accounts: list[Account]
    # The file that this choice is made for, where one folder holds several alternatives.
    variant: str | None = None


def _home(applied: Applied) -> str | None:
    """The namespace that it names, or else that of a quota that it is assumed to go with."""
    quotas = (m.namespace for m in applied.scope.matches if isinstance(m.object, ResourceQuota) and m.namespace)
    return applied.namespace or next(quotas, None)


def tenancies(workloads: Iterable[Applied], named: Iterable[Applied]) -> list[Tenancy]:
    """Those that hold one of the named workloads, or a copy of it."""
    named = set(named)
    groups: dict[tuple[str | None, Unit | None], list[Applied]] = defaultdict(list)
    for applied in workloads:
        name = _home(applied)
        groups[name, applied.unit if name is None or applied.unit.is_environment else None].append(applied)
    found: list[Tenancy] = []
    for (name, _), members in groups.items():
        seen: dict[object, Tenancy] = {}
        wanted = {(applied.unit, _identity(applied)) for applied in members if applied in named}
        choices = list(_choices(members)) if wanted else []
        for chosen, home, variant in choices:
            if named.isdisjoint(chosen) and (variant or wanted.isdisjoint((a.unit, _identity(a)) for a in chosen)):
                continue
            units = list(dict.fromkeys(applied.unit for applied in chosen))
            tenancy = Tenancy(name, units, chosen, _accounts(name, chosen, home), variant)
            # Folders that are copies of each other give the same figures, and are listed once.
            first = seen.setdefault(_figures(tenancy) if len(choices) > 1 else None, tenancy)
            first.units[:] = dict.fromkeys((*first.units, *units))
        found += seen.values()
    return sorted(found, key=lambda tenancy: (tenancy.name or "", [unit.name for unit in tenancy.units]))


def _identity(applied: Applied) -> object:
    return (applied.meta.kind, applied.meta.name) if applied.meta.has_fixed_name else id(applied)


def _figures(tenancy: Tenancy) -> object:
    rendered = frozenset(applied.source for applied in tenancy.workloads if applied.source.render)
    workloads = frozenset((_identity(a), a.counts, frozenset(a.charge.items())) for a in tenancy.workloads)
    return rendered, workloads, tuple(id(account.quota) for account in tenancy.accounts)


def _families(unit: Unit) -> set[str]:
    return {source.render.family for source in unit.sources[:1] if source.render}


def _choices(members: list[Applied]) -> Iterator[tuple[list[Applied], Unit | None, str | None]]:
    """For each unit with alternatives: its own workloads, and those elsewhere that have none."""
    copies: dict[object, list[Applied]] = defaultdict(list)
    by_unit: dict[Unit, list[Applied]] = defaultdict(list)
    by_family: dict[str, set[Unit]] = defaultdict(set)
    for applied in members:
        copies[_identity(applied)].append(applied)
        by_unit[applied.unit].append(applied)
    for unit in by_unit:
        for family in _families(unit):
            by_family[family].add(unit)
    contested = {applied.unit for same in copies.values() if len(same) > 1 for applied in same}
    contested.update(*(units for units in by_family.values() if len(units) > 1))
    if not contested:
        yield members, None, None
        return
    undisputed = [same[0] for same in copies.values() if are_copies([applied.workload for applied in same])]
    for unit, own in by_unit.items():
        if unit in contested:
            taken = set(map(_identity, own))
            siblings = set().union(*(by_family[family] for family in _families(unit)))
            elsewhere = [a for a in undisputed if _identity(a) not in taken and a.unit not in siblings]
            for chosen, variant in _within_unit(own):
                yield chosen + elsewhere, unit, variant


def _within_unit(own: list[Applied]) -> Iterator[tuple[list[Applied], str | None]]:
    copies: dict[object, list[Applied]] = defaultdict(list)
    for applied in own:
        copies[_identity(applied)].append(applied)
    settled = []
    rivals: dict[Source, dict[object, Applied]] = defaultdict(dict)
    for identity, same in copies.items():
        if are_copies([(a.workload, [id(m.object) for m in a.scope.matches]) for a in same]):
            settled.append(same[0])
        else:
            for applied in same:
                rivals[applied.source][identity] = applied
    if not rivals:
        yield settled, None
    for source, chosen in rivals.items():
        yield settled + list(chosen.values()), None if source.render else source.path


def _accounts(name: str | None, chosen: Sequence[Applied], home: Unit | None) -> list[Account]:
    matches: dict[int, Match] = {}
    for applied in chosen:
        for match in applied.scope.matches:
            if isinstance(match.object, ResourceQuota) and not match.refused:
                matches.setdefault(id(match.object), match)
    own = {quota.meta.name: quota for a in chosen if a.unit is home for quota in a.scope.all(ResourceQuota)}
    accounts = []
    for match in matches.values():
        quota = match.object
        assert isinstance(quota, ResourceQuota)
        if own.get(quota.meta.name, quota) is quota:
            members = [
                applied for applied in chosen if _is_charged(applied, quota, match.namespace == name is not None)
            ]
            accounts.append(Account(match, quota, members))
    return accounts


def _is_charged(applied: Applied, quota: ResourceQuota, names_namespace: bool) -> bool:
    namesakes = [other for other in applied.scope.all(ResourceQuota) if other.meta.name == quota.meta.name]
    # A workload elsewhere counts towards a rendered quota too, unless it has its own of that name.
    is_in_scope = are_copies([quota, *namesakes]) if namesakes else names_namespace and applied.namespace is not None
    return is_in_scope and covers(quota, applied.pod)
