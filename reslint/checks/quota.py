"""Rules on a namespace's quotas."""

from collections import defaultdict
from collections.abc import Iterator

from reslint.checks.autoscaling import short_title
from reslint.checks.headroom import at_rest, rollout_state, with_one_run, without_slips
from reslint.checks.requests import has_refused_limit_range, how_to_set, no_rival_default, title
from reslint.checks.wording import at_least, counted, field_name, is_own, largest, listing, refuses, shown
from reslint.finding import Finding, Related
from reslint.kube.quota import ResourceQuota, canonical_key, unspecified
from reslint.kube.workload import RollingUpdate
from reslint.sources.applied import Applied
from reslint.sources.namespaces import Account, Usage, usage
from reslint.span import Span

# A finding on a quota's account, and the workload that it is about; None for the quota itself.
Charged = tuple[Applied | None, Finding]


def _line(quota: ResourceQuota, key: str) -> Span:
    return quota.hard[key].span or quota.meta.span


def _the_quota(quota: ResourceQuota, key: str) -> Related:
    return Related(f"ResourceQuota {quota.meta.name}", _line(quota, key), interchangeable=True)


def quota_requires_resources(applied: Applied) -> Iterator[Finding]:
    if not applied.quotas or has_refused_limit_range(applied):
        return
    gaps: dict[str, dict[str, tuple[ResourceQuota, str]]] = defaultdict(dict)
    for quota in applied.quotas:
        for container, key in unspecified(quota, applied.pod):
            gaps[container.name].setdefault(canonical_key(key), (quota, key))
    for container in applied.pod.containers:
        if fields := gaps.get(container.name):
            names = list(dict.fromkeys(quota.meta.name for quota, _ in fields.values()))
            subject = f"ResourceQuotas {listing(names)} require" if names[1:] else f"ResourceQuota {names[0]} requires"
            yield Finding(
                f"{subject} {listing(f'a {field_name(field)}' for field in fields)} in every container, "
                f"and {title(container)} has none, so {refuses(applied)}",
                container.span,
                f"{how_to_set(container, list(fields))}, or add a LimitRange with defaults",
                container.name,
                tuple(fields),
                tuple(Related("the quota tracks this", _line(quota, key)) for quota, key in fields.values()),
                absent=True,
                assumes=no_rival_default(applied),
            )


def _assumptions(account: Account) -> tuple[str, ...]:
    found = dict.fromkeys(assumption for applied in account.members for assumption in applied.assumptions)
    return tuple(found)[:3] or ("all of these workloads go to one cluster",)


def _raise(keys: list[str], needed: Usage) -> str:
    return f"raise the quota's {listing(f'`{key}` to {at_least(key, needed[key])}' for key in keys)}"


def quota_exceeded(account: Account) -> Iterator[Charged]:
    account = without_slips(account)
    quota, used = account.quota, account.used("steady")
    keys = account.exceeded(used)
    if not keys:
        return
    assumes: tuple[str, ...] = ()
    if sure := [key for key in account.exceeded(with_one_run(account.certain)) if key in keys]:
        keys = sure
    elif account.exceeded(with_one_run(account)):
        assumes = _assumptions(account)
    else:
        assumes = ("its CronJobs and hooks run at the same time",)
        assumes += () if account.exceeded(account.certain.used("steady")) else _assumptions(account)
    key = keys[0]
    shares = [(account.own_keys(usage([applied], "steady"))[key], applied) for applied in account.members]
    shares = sorted((share for share in shares if share[0]), key=lambda share: share[0], reverse=True)
    if not shares:
        return
    excess = listing(f"`{k}` comes to {at_least(k, used[k])} ({shown(k, quota.hard[k])} allowed)" for k in keys)
    message = f"the pods at rest do not fit ResourceQuota {quota.meta.name}: {excess}"
    advice = f"{_raise(keys, used)}, or ask for less; `reslint budget` shows the sum"
    fields = (f"quota.{quota.meta.name}",)
    related = tuple(Related(_share(applied, key), _count_span(applied)) for _, applied in shares[:3])
    most, culprit = shares[0]
    if most > quota.hard[key].quantity or account.match.is_context:
        related, label = (_the_quota(quota, key), *related[1:]), related[0].message
        span = _culprit_span(culprit, quota, key)
        yield culprit, Finding(f"{message}; {label}", span, advice, None, fields, related, label, assumes=assumes)
    else:
        yield None, Finding(message, _line(quota, key), advice, None, fields, related, assumes=assumes)


def _is_held_up(applied: Applied) -> bool:
    """Its autoscaler's minimum, and not its own count, says how many pods it runs at rest."""
    return applied.autoscaler is not None and applied.counts.steady > applied.workload.scale.replicas


def _count_span(applied: Applied) -> Span:
    if applied.autoscaler and _is_held_up(applied):
        return applied.autoscaler.min_span or applied.autoscaler.meta.span
    return applied.workload.scale.span or applied.meta.span


def _culprit_span(applied: Applied, quota: ResourceQuota, key: str) -> Span:
    """The count of pods, unless even one is too many."""
    value = largest(applied, canonical_key(key))
    if value and value.span and is_own(value) and applied.charge[canonical_key(key)] > quota.hard[key].quantity:
        return value.span
    return _count_span(applied)


def _share(applied: Applied, key: str) -> str:
    pods, each = applied.counts.steady, applied.charge[canonical_key(key)]
    text = f"{applied.meta.kind} {applied.meta.name} takes {counted(pods, 'pod')}"
    if not key.endswith("pods"):
        text += f" × {at_least(key, each)} = {at_least(key, each * pods)}"
    if applied.workload.scale.per_node and applied.settings.node_count is None:
        return f"{text} (one node is counted; give --nodes)"
    scaler = applied.autoscaler
    return f"{text} (the minimum of {short_title(scaler)})" if scaler and _is_held_up(applied) else text


def _with_more(account: Account, applied: Applied, pods: int) -> Usage:
    each = account.own_keys(applied.charge)
    return {key: used + each[key] * pods for key, used in account.always_used.items()}


def _arithmetic(account: Account, key: str, needed: Usage) -> str:
    used = account.always_used[key]
    return (
        f"`{key}` to {at_least(key, used)} + {at_least(key, needed[key] - used)} = {at_least(key, needed[key])}, "
        f"where ResourceQuota {account.quota.meta.name} allows {shown(key, account.quota.hard[key])}"
    )


def _is_surely_blocked(account: Account, applied: Applied) -> bool:
    is_charged = any(quota is account.quota for quota in applied.certain.quotas)
    return is_charged and rollout_state(account.certain, applied.certain) == "blocked"


def _why_blocked(applied: Applied, update: RollingUpdate) -> tuple[str, str]:
    """The start of the message, and the change to the strategy that would free the rollout."""
    pods, unavailable = applied.counts.steady, update.max_unavailable
    if update.all_at_once:
        return (
            f"no rollout can finish: blue-green runs {counted(pods, 'new pod')} beside the old, which would bring",
            "",
        )
    bound = (
        f"maxUnavailable ({unavailable.number}% of {pods}) rounds down to 0"
        if unavailable.number
        else "maxUnavailable is 0"
    )
    change = "maxSurge to 0 and maxUnavailable to 1" if applied.workload.scale.per_node else "maxUnavailable to 1"
    downtime = " and accept a gap with no pod" if pods == 1 and not applied.workload.scale.per_node else ""
    return (
        f"no rollout can start: {bound}, so a new pod comes first, and it would bring",
        f", or set {change}{downtime}",
    )


def rollout_blocked_by_quota(account: Account) -> Iterator[Charged]:
    account = at_rest(account)
    for applied in account.members:
        update = applied.workload.scale.rolling_update
        if not update or rollout_state(account, applied) != "blocked" or not (room := account.room_for(applied)):
            continue
        needed = _with_more(account, applied, applied.counts.steady if update.all_at_once else 1)
        problem, otherwise = _why_blocked(applied, update)
        finding = Finding(
            f"{problem} {_arithmetic(account, room[1], needed)}",
            update.span or applied.workload.scale.span or applied.meta.span,
            _raise(account.exceeded(needed), needed) + otherwise,
            fields=(f"quota.{account.quota.meta.name}",),
            related=(_the_quota(account.quota, room[1]),),
            label="the rollout that is blocked",
            assumes=() if _is_surely_blocked(account, applied) else _assumptions(account),
        )
        yield applied, finding


def autoscaling_exceeds_quota(account: Account) -> Iterator[Charged]:
    account = at_rest(account)
    for applied in account.members:
        steady, highest, _ = applied.counts
        room = account.room_for(applied) if highest > steady and applied.creates_pods else None
        if room is None or steady + room[0] >= highest:
            continue
        scaler, fitting = applied.autoscaler, steady + room[0]
        needed = _with_more(account, applied, highest - steady)
        is_implied = scaler is not None and scaler.max_span == scaler.meta.span
        finding = Finding(
            f"it can scale to {counted(fitting, 'pod')}, not to {'the default maximum of ' * is_implied}{highest}: "
            f"that would bring {_arithmetic(account, room[1], needed)}",
            scaler.max_span if scaler else _count_span(applied),
            f"{_raise(account.exceeded(needed), needed)}, or set the maximum to {fitting}",
            fields=(f"quota.{account.quota.meta.name}",),
            related=(_the_quota(account.quota, room[1]),),
            label="the autoscaler's maximum",
            assumes=tuple(applied.assumptions),
        )
        yield applied, finding
