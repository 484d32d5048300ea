"""Rules on a namespace's quotas."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from reslint.checks.requests import how_to_set
from reslint.checks.wording import amount, counted, field_name, listing, refuses
from reslint.finding import Finding, Related
from reslint.kube.limitrange import LimitRange
from reslint.kube.quantity import ZERO
from reslint.kube.quota import ResourceQuota, canonical_key, unspecified
from reslint.kube.workload import rollout_step
from reslint.sources.applied import Applied
from reslint.sources.namespaces import Account, Usage, usage
from reslint.span import Span

# A finding on a quota's account, and the workload that it is about; None for the quota itself.
Charged = tuple[Applied | None, Finding]
Rollout = Literal["free", "slower", "blocked"]


def _line(quota: ResourceQuota, key: str) -> Span:
    return quota.hard[key].span or quota.meta.span


def _the_quota(quota: ResourceQuota, key: str) -> Related:
    return Related(f"ResourceQuota {quota.meta.name}", _line(quota, key), interchangeable=True)


def quota_requires_resources(applied: Applied) -> Iterator[Finding]:
    if not applied.quotas:
        return
    # The defaults of a LimitRange that is itself at fault would settle it.
    if any(match.refused and isinstance(match.object, LimitRange) for match in applied.scope.matches):
        return
    gaps: dict[str, dict[str, tuple[ResourceQuota, str]]] = defaultdict(dict)
    for quota in applied.quotas:
        for container, key in unspecified(quota, applied.pod):
            gaps[container.name].setdefault(canonical_key(key), (quota, key))
    rivals = [name for name in applied.scope.undecided if name.startswith("LimitRange ")]
    for container in applied.pod.containers:
        if fields := gaps.get(container.name):
            quota, key = next(iter(fields.values()))
            yield Finding(
                f"ResourceQuota {quota.meta.name} requires a {listing(map(field_name, fields))} in every container, "
                f"and {container.name} has none, so {refuses(applied)}",
                container.span,
                f"{how_to_set(container, list(fields))}, or add a LimitRange with defaults",
                container.name,
                tuple(fields),
                (Related("the quota tracks this", _line(quota, key)),),
                absent=True,
                assumes=tuple(f"{name} supplies no default" for name in rivals),
            )


def _with_one_run(account: Account) -> Usage:
    """What always runs, and for each key the largest of what runs now and then."""
    runs = [account.own_keys(usage([a], "steady")) for a in account.members if a.workload.scale.intermittent]
    return {key: used + max((run[key] for run in runs), default=ZERO) for key, used in account.always_used.items()}


def _assumptions(account: Account) -> tuple[str, ...]:
    found = dict.fromkeys(assumption for applied in account.members for assumption in applied.assumptions)
    return tuple(found)[:3] or ("all of these workloads go to one cluster",)


def quota_exceeded(account: Account) -> Iterator[Charged]:
    quota, used = account.quota, account.used("steady")
    keys = account.exceeded(used)
    if not keys:
        return
    assumes: tuple[str, ...] = ()
    if sure := [key for key in account.exceeded(_with_one_run(account.certain)) if key in keys]:
        keys = sure
    elif account.exceeded(_with_one_run(account)):
        assumes = _assumptions(account)
    else:
        assumes = ("its CronJobs and hooks run at the same time",)
    key = keys[0]
    shares = [(account.own_keys(usage([applied], "steady"))[key], applied) for applied in account.members]
    shares = sorted((share for share in shares if share[0]), key=lambda share: share[0], reverse=True)
    excess = listing(f"{amount(k, used[k])} of {k} where it allows {amount(k, quota.hard[k].quantity)}" for k in keys)
    message = f"the pods at rest do not fit ResourceQuota {quota.meta.name}: they need {excess}"
    advice = f"raise {key} to {amount(key, used[key])} or more, or ask for less; `reslint budget` shows the sum"
    fields = (f"quota.{quota.meta.name}",)
    related = tuple(Related(_share(applied, key), _count_span(applied)) for _, applied in shares[:3])
    largest, culprit = shares[0]
    if largest > quota.hard[key].quantity or account.match.is_context:
        related, label = (_the_quota(quota, key), *related[1:]), related[0].message
        yield (
            culprit,
            Finding(message, _count_span(culprit), advice, None, fields, related, label, assumes=assumes),
        )
    else:
        yield None, Finding(message, _line(quota, key), advice, None, fields, related, assumes=assumes)


def _count_span(applied: Applied) -> Span:
    return applied.workload.scale.span or applied.meta.span


def _share(applied: Applied, key: str) -> str:
    pods, each = applied.counts.steady, applied.charge[canonical_key(key)]
    text = f"{applied.meta.kind} {applied.meta.name}: {counted(pods, 'pod')}"
    if applied.workload.scale.per_node and applied.settings.node_count is None:
        text += " (one node is counted; give --nodes)"
    return text if key.endswith("pods") else f"{text} × {amount(key, each)} = {amount(key, each * pods)}"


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


def _arithmetic(account: Account, applied: Applied, key: str, pods: int) -> str:
    used, each = account.always_used[key], applied.charge[canonical_key(key)]
    return (
        f"{amount(key, used)} in use + {amount(key, each * pods)} = {amount(key, used + each * pods)} of {key}, "
        f"and ResourceQuota {account.quota.meta.name} allows {amount(key, account.quota.hard[key].quantity)}"
    )


def _certain_pair(account: Account, applied: Applied) -> tuple[Account, Applied] | None:
    is_charged = any(quota is account.quota for quota in applied.certain.quotas)
    return (account.certain, applied.certain) if is_charged else None


def rollout_blocked_by_quota(account: Account) -> Iterator[Charged]:
    if account.exceeded(account.always_used):
        return
    for applied in account.members:
        update = applied.workload.scale.rolling_update
        if not update or rollout_state(account, applied) != "blocked" or not (room := account.room_for(applied)):
            continue
        pods = applied.counts.steady if update.all_at_once else 1
        certain = _certain_pair(account, applied)
        advice = f"raise {room[1]}" + ("" if update.all_at_once else ", or set maxUnavailable to 1 or more")
        yield (
            applied,
            Finding(
                f"no rollout can {'finish' if update.all_at_once else 'start'}: no old pod may stop first, and with "
                f"{counted(pods, 'more pod')} it takes {_arithmetic(account, applied, room[1], pods)}",
                update.span or _count_span(applied),
                advice,
                fields=(f"quota.{account.quota.meta.name}",),
                related=(_the_quota(account.quota, room[1]),),
                label="the rollout that is blocked",
                assumes=() if certain and rollout_state(*certain) == "blocked" else _assumptions(account),
            ),
        )


def autoscaling_exceeds_quota(account: Account) -> Iterator[Charged]:
    if account.exceeded(account.always_used):
        return
    for applied in account.members:
        steady, highest, _ = applied.counts
        room = account.room_for(applied) if highest > steady and applied.creates_pods else None
        if room is None or steady + room[0] >= highest:
            continue
        scaler = applied.autoscaler
        yield (
            applied,
            Finding(
                f"it can scale to {counted(steady + room[0], 'pod')}, not {highest}: that would take "
                f"{_arithmetic(account, applied, room[1], highest - steady)}",
                scaler.max_span if scaler else _count_span(applied),
                f"raise {room[1]}, or lower the maximum to {steady + room[0]}",
                fields=(f"quota.{account.quota.meta.name}",),
                related=(_the_quota(account.quota, room[1]),),
                label="the autoscaler's maximum",
                assumes=tuple(applied.assumptions),
            ),
        )
