"""The namespaces of each environment, and what their workloads are charged by quotas."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from reslint.kube.quantity import ZERO, Format, Quantity
from reslint.kube.quota import ResourceQuota, canonical_key, is_pod_key, tracks_claims
from reslint.kube.storage import is_claim_key
from reslint.model.admitted import AdmittedWorkload
from reslint.model.alternatives import are_copies
from reslint.model.claims import AdmittedClaim, claims_beside, claims_by_quota, claims_near, place_of_claim
from reslint.model.environment import by_namespace
from reslint.model.guesses import grouped
from reslint.model.scope import Match
from reslint.model.units import Company, Unit

Stage = Literal["steady", "autoscaled", "peak"]
STAGES: tuple[Stage, ...] = ("steady", "autoscaled", "peak")
Charges = dict[str, Quantity]
ChargeOfPod = Callable[[AdmittedWorkload], Mapping[str, Quantity]]


def charged(
    workloads: Iterable[AdmittedWorkload],
    stage: Stage,
    each: ChargeOfPod = lambda admitted: admitted.charge,
) -> Charges:
    """What the pods of these workloads are charged, by canonical quota key. Refused pods take nothing."""
    # The sums are plain integers for speed, since this runs for every key of every workload.
    nanos: dict[str, int] = defaultdict(int)
    formats: dict[str, Format] = {}
    in_turns: dict[int, list[AdmittedWorkload]] = defaultdict(list)
    for admitted in workloads:
        if admitted.creates_pods and admitted.workload.scale.turns:
            in_turns[id(admitted.manifest)].append(admitted)
        elif admitted.creates_pods:
            pods: int = getattr(admitted.counts, stage)
            kept = admitted.workload.scale.finished if stage == "peak" else 0
            for key, amount in each(admitted).items():
                if not nanos[key]:
                    formats[key] = amount.format
                nanos[key] += amount.nanos * (pods + kept if key == "count/pods" else pods)
    for siblings in in_turns.values():
        for key, amount in _largest_turn(siblings, stage, each).items():
            formats.setdefault(key, amount.format)
            nanos[key] += amount.nanos
    return {key: Quantity(total, formats[key]) for key, total in nanos.items()}


def _largest_turn(workloads: list[AdmittedWorkload], stage: Stage, each: ChargeOfPod) -> Charges:
    """For the workloads of one object that run in turn: the most that any turn is charged, for each key."""
    sums: dict[str, dict[int, Quantity]] = defaultdict(dict)
    for admitted in workloads:
        for key, amount in each(admitted).items():
            for turn in admitted.workload.scale.turns:
                sums[key][turn] = amount * getattr(admitted.counts, stage) + sums[key].get(turn, ZERO)
    return {key: max(by_turn.values()) for key, by_turn in sums.items()}


class QuotaCharges:
    """One quota, and the workloads and PersistentVolumeClaims that it is charged for."""

    def __init__(
        self, match: Match, quota: ResourceQuota, members: list[AdmittedWorkload], claims: Sequence[AdmittedClaim] = ()
    ) -> None:
        self.match = match
        self.quota = quota
        self.members = members
        self.claims = claims
        self.keys = [key for key in quota.hard if is_pod_key(key) or is_claim_key(key)]
        self._tracks_claims = tracks_claims(quota)

    def only(self, members: list[AdmittedWorkload]) -> "QuotaCharges":
        """The charges for some of its members. For all of them it returns itself, so its sums are not made again."""
        return self if len(members) == len(self.members) else QuotaCharges(self.match, self.quota, members, self.claims)

    def each(self, admitted: AdmittedWorkload) -> Mapping[str, Quantity]:
        """What one pod of a member is charged, with its claims, by canonical key."""
        return admitted.charge_under(self.quota) if self._tracks_claims else admitted.charge

    def of(self, members: Iterable[AdmittedWorkload], stage: Stage) -> Charges:
        """What some of its members are charged, by the keys as the quota spells them."""
        return self.own_keys(charged(members, stage, self.each))

    def used(self, stage: Stage) -> Charges:
        """What is charged at this stage, by the keys as the quota spells them."""
        return self._with_claims(self.of(self.members, stage))

    def _with_claims(self, used: Charges) -> Charges:
        for claim in self.claims:
            added = claim.charge_under(self.quota)
            used = {key: amount + added.get(key, ZERO) for key, amount in used.items()}
        return used

    def own_keys(self, used: Mapping[str, Quantity]) -> Charges:
        return {key: used.get(canonical_key(key), ZERO) for key in self.keys}

    def exceeded(self, used: Charges) -> list[str]:
        return [key for key in self.keys if used[key] > self.quota.hard[key].quantity]

    @cached_property
    def certain(self) -> "QuotaCharges":
        """With only what is sure to be charged."""
        members = [admitted.certain for admitted in self.members if self.applies_to(admitted.certain)]
        claims = [claim.certain for claim in self.claims if self.applies_to(claim.certain)]
        return QuotaCharges(self.match, self.quota, members, claims)

    def applies_to(self, admitted: AdmittedWorkload | AdmittedClaim) -> bool:
        is_in_scope = any(quota is self.quota for quota in admitted.scope.all(ResourceQuota))
        return is_in_scope and bool(admitted.charge_under(self.quota))

    @cached_property
    def always_used(self) -> Charges:
        """What is charged at rest, leaving out what runs only now and then."""
        return self._with_claims(self.of((a for a in self.members if not a.workload.scale.intermittent), "steady"))

    @cached_property
    def _headroom(self) -> list[tuple[str, str, int]]:
        hard, used = self.quota.hard, self.always_used
        return [(key, canonical_key(key), (hard[key].quantity - used[key]).nanos) for key in self.keys]

    def room_for(self, admitted: AdmittedWorkload) -> tuple[int, str] | None:
        """How many more pods of this workload fit at rest, and the key that runs out first."""
        charge = self.each(admitted)
        fitting = [
            (max(left // amount.nanos, 0), key)
            for key, charged_as, left in self._headroom
            if (amount := charge.get(charged_as, ZERO)).nanos > 0
        ]
        return min(fitting, key=lambda pair: pair[0], default=None)


class DeployedNamespace(NamedTuple):
    """One namespace of one environment."""

    name: str | None
    units: list[Unit]
    workloads: list[AdmittedWorkload]
    quota_charges: list[QuotaCharges]
    # The file that this choice is made for, where one folder holds several alternatives.
    variant: str | None = None

    @property
    def environment(self) -> str | None:
        """The name of its environment, if one is declared."""
        declared = self.units[0].environment if self.units else None
        return declared.name if declared else None


def deployed_namespaces(
    workloads: Iterable[AdmittedWorkload],
    named: Iterable[AdmittedWorkload],
    claims: Sequence[AdmittedClaim] = (),
    named_claims: Sequence[AdmittedClaim] = (),
) -> list[DeployedNamespace]:
    """Those that hold one of the named workloads or a copy of it, or that charge a quota for a named claim."""
    workloads = list(workloads)
    by_quota = claims_by_quota(claims)
    sharing = claims_by_quota(named_claims)
    named = {*named, *(a for a in workloads if sharing and any(id(m.object) in sharing for m in a.scope.matches))}
    wanted = {(admitted.unit, admitted.namespace, admitted.identity) for admitted in named}
    found: list[DeployedNamespace] = []
    for name, choices in by_namespace(workloads, named):
        distinct: dict[object, DeployedNamespace] = {}
        for chosen, home, variant in choices:
            holds_copy = variant is None and any((a.unit, a.namespace, a.identity) in wanted for a in chosen)
            if named.isdisjoint(chosen) and not holds_copy:
                continue
            units = list(dict.fromkeys(admitted.unit for admitted in chosen))
            deployed = DeployedNamespace(name, units, chosen, _quota_charges(name, chosen, home, by_quota), variant)
            # Folders that are copies of each other give the same figures, and are listed once.
            figures = _figures(deployed) if len(choices) > 1 else None
            first = distinct.get(figures, deployed)
            distinct[figures] = first._replace(units=list(dict.fromkeys((*first.units, *units))))
        found += distinct.values()
    found += _of_claims_alone(found, by_quota, set(named_claims))
    return sorted(found, key=_order)


def _of_claims_alone(
    with_workloads: list[DeployedNamespace], by_quota: dict[int, list[AdmittedClaim]], named: Collection[AdmittedClaim]
) -> Iterator[DeployedNamespace]:
    """The namespaces in which no workload shares a quota with the claims."""
    counted = {
        (id(charges.quota), claim)
        for deployed in with_workloads
        for charges in deployed.quota_charges
        for claim in claims_near(deployed.name, deployed.workloads, by_quota.get(id(charges.quota), []))
    }
    found: dict[tuple[str | None, Company | None], list[QuotaCharges]] = defaultdict(list)
    for quota_id, claims in by_quota.items():
        left = [claim for claim in claims if (quota_id, claim) not in counted]
        for place, own in grouped(left, place_of_claim).items():
            match = next(match for match in own[0].scope.matches if id(match.object) == quota_id)
            if isinstance(match.object, ResourceQuota) and any(claim in named for claim in own):
                chosen = claims_beside(own, [])
                found[place].append(QuotaCharges(match, match.object, [], chosen))
    for (name, _), quota_charges in found.items():
        units = dict.fromkeys(claim.unit for charges in quota_charges for claim in charges.claims)
        yield DeployedNamespace(name, list(units), [], quota_charges)


def _order(deployed: DeployedNamespace) -> tuple[str, list[str], str]:
    return deployed.name or "", [unit.name for unit in deployed.units], deployed.environment or ""


def _figures(deployed: DeployedNamespace) -> object:
    rendered = frozenset(admitted.source for admitted in deployed.workloads if admitted.source.render)
    workloads = frozenset((a.identity, a.counts, frozenset(a.charge.items())) for a in deployed.workloads)
    return rendered, workloads, tuple(id(charges.quota) for charges in deployed.quota_charges)


def _quota_charges(
    name: str | None,
    chosen: Sequence[AdmittedWorkload],
    home: Company | None,
    claims: Mapping[int, list[AdmittedClaim]],
) -> list[QuotaCharges]:
    matches: dict[int, Match] = {}
    for admitted in chosen:
        for match in admitted.scope.matches:
            if isinstance(match.object, ResourceQuota) and not match.refused:
                matches.setdefault(id(match.object), match)
    own = {quota.meta.name: quota for a in chosen if a.unit.company == home for quota in a.scope.all(ResourceQuota)}
    quota_charges = []
    for match in matches.values():
        quota = match.object
        assert isinstance(quota, ResourceQuota)
        if own.get(quota.meta.name, quota) is quota:
            members = [
                admitted for admitted in chosen if _is_charged(admitted, quota, match.namespace == name is not None)
            ]
            near = claims_near(name, chosen, claims.get(id(quota), []))
            quota_charges.append(QuotaCharges(match, quota, members, claims_beside(near, chosen)))
    return quota_charges


def _is_charged(admitted: AdmittedWorkload, quota: ResourceQuota, names_namespace: bool) -> bool:
    namesakes = [other for other in admitted.scope.all(ResourceQuota) if other.meta.name == quota.meta.name]
    # A workload elsewhere counts towards a rendered quota too, unless it has its own of that name.
    is_in_scope = are_copies([quota, *namesakes]) if namesakes else names_namespace and admitted.namespace is not None
    return is_in_scope and bool(admitted.charge_under(quota))
