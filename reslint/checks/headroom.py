"""What a quota has left for a rollout or an autoscaler, once the pods that never finish are running."""

from functools import lru_cache
from typing import Literal

from reslint.checks.units import has_wrong_unit, units_are_reported
from reslint.kube.quantity import ZERO
from reslint.kube.resources import CPU, SIDES
from reslint.kube.workload import rollout_step
from reslint.sources.applied import Applied
from reslint.sources.namespaces import Account, Usage, usage

Rollout = Literal["free", "slower", "blocked"]


def finishes(applied: Applied) -> bool:
    """Its pods end by themselves, and give their share of the quota back."""
    kind = applied.meta.kind
    runs_once = kind == "Job" or (kind == "Pod" and applied.pod.restart_policy != "Always")
    return runs_once or applied.workload.scale.intermittent


def lasting(account: Account) -> Account:
    return account.only([applied for applied in account.members if not finishes(applied)])


def with_one_run(account: Account) -> Usage:
    """What starts when it is applied, and for each key the largest of what runs now and then: those can take turns."""
    runs = [account.own_keys(usage([a], "steady")) for a in account.members if a.workload.scale.intermittent]
    return {key: used + max((run[key] for run in runs), default=ZERO) for key, used in account.always_used.items()}


@lru_cache(maxsize=1)  # Each rule on quotas asks in turn.
def without_slips(account: Account) -> Account:
    """Without what `wrong-unit` owns: a workload that asks for millions of cores, or all under a quota of bytes."""
    if not account.members or not units_are_reported(account.members[0].settings):
        return account
    if not account.match.is_context and any(has_wrong_unit(key, account.quota.hard[key]) for key in account.keys):
        return account.only([])

    def has_slip(applied: Applied) -> bool:
        return any(has_wrong_unit(CPU, block.side(side).get(CPU)) for block in applied.pod.blocks() for side in SIDES)

    return account.only([applied for applied in account.members if not has_slip(applied)])


def at_rest(account: Account) -> Account:
    """The workloads that need room to roll or to scale; none where the quota is exceeded as it is."""
    account = without_slips(account)
    return account.only([]) if account.exceeded(with_one_run(account)) else lasting(account)


def rollout_state(account: Account, applied: Applied) -> Rollout:
    """What this quota does to a rollout, with everything else at rest."""
    scale = applied.workload.scale
    surge, unavailable = rollout_step(scale, applied.counts.steady)
    if not surge or not applied.creates_pods or scale.unknown or (room := account.room_for(applied)) is None:
        return "free"
    if room[0] >= surge:
        return "free"
    needs_all = scale.rolling_update is not None and scale.rolling_update.all_at_once
    return "blocked" if needs_all or not (room[0] or unavailable) else "slower"
