"""How many pods a workload asks for, and how it replaces them."""

import re

from reslint.kube.autoscaling import KEDA_MAX_REPLICAS
from reslint.kube.objects import Meta
from reslint.kube.workload import IntOrPercent, RollingUpdate, Scale
from reslint.manifest.kinds import BUILT_IN_GROUPS
from reslint.manifest.nodes import EMPTY, Mapping
from reslint.span import Span

_QUARTER, _NONE, _ONE = IntOrPercent(25, percent=True), IntOrPercent(0), IntOrPercent(1)
_INT_OR_PERCENT = re.compile(r"([0-9]{1,10})(%?)")


def read_count(fields: list[tuple[Mapping, str]]) -> Scale:
    """The product of these numbers. One that is left out is 1."""
    replicas, span, unknown = 1, None, False
    for parent, key in fields:
        if parent.get(key):
            number = parent.integer(key)
            replicas *= 1 if number is None else number
            unknown |= number is None
            span = span or parent.span_of(key)
    return Scale(replicas, span, unknown)


def refine_scale(scale: Scale, meta: Meta, root: Mapping, holder: Mapping, template: Mapping) -> Scale:
    """What a kind's controller does beyond the plain count. `holder` has the template as a field."""
    spec = root.mapping("spec")
    if meta.group in BUILT_IN_GROUPS and meta.kind == "Job":
        scale = _job(spec)
    elif meta.group in BUILT_IN_GROUPS and meta.kind == "CronJob":
        scale = _cron_job(spec)
    elif meta.kind == "PodTemplate":
        scale = Scale(0)
    elif meta.kind == "ScaledJob":
        jobs = KEDA_MAX_REPLICAS if scale.max_replicas is None else scale.max_replicas
        least = spec.integer("minReplicaCount") or 0
        scale = scale._replace(replicas=least * scale.replicas, max_replicas=jobs * scale.replicas)
    elif meta.kind == "LeaderWorkerSet":
        group = spec.mapping("leaderWorkerTemplate")
        # The size includes the leader.
        if group.get("leaderTemplate") and template is group.mapping("workerTemplate"):
            scale = scale._replace(replicas=max(scale.replicas - read_count([(spec, "replicas")]).replicas, 0))
    elif meta.group == "ray.io":
        scale = _ray_workers(scale, holder)
    is_hook = "helm.sh/hook" in meta.annotations or "argocd.argoproj.io/hook" in meta.annotations
    return scale._replace(
        rolling_update=_rolling_update(meta, spec),
        intermittent=scale.intermittent or meta.kind == "AdvancedCronJob" or (is_hook and meta.kind in ("Job", "Pod")),
    )


def _ray_workers(scale: Scale, group: Mapping) -> Scale:
    """The count is kept within its bounds, and each replica is `numOfHosts` pods."""
    if not group.get("groupName") or scale.unknown:
        return scale
    if group.is_true("suspend"):
        return Scale(0)
    hosts, most = group.integer("numOfHosts") or 1, scale.max_replicas
    replicas = max(group.integer("replicas") or 0, group.integer("minReplicas") or 0)
    if most is None:
        return scale._replace(replicas=replicas * hosts)
    return scale._replace(replicas=min(replicas, most) * hosts, max_replicas=most * hosts)


def _job(spec: Mapping) -> Scale:
    scale = read_count([(spec, "parallelism")])
    completions = spec.integer("completions")
    if spec.is_true("suspend"):
        return Scale(0)
    if completions is not None and completions < scale.replicas:
        return Scale(completions, spec.span_of("completions"))
    return scale


def _cron_job(spec: Mapping) -> Scale:
    job = spec.mapping("jobTemplate", "spec")
    scale = Scale(0) if spec.is_true("suspend") else _job(job)
    kept = sum(
        default if (limit := spec.integer(key)) is None else limit
        for key, default in (("successfulJobsHistoryLimit", 3), ("failedJobsHistoryLimit", 1))
    )
    return scale._replace(
        intermittent=True,
        overlaps=scale.replicas > 0 and spec.text("concurrencyPolicy") in ("", "Allow"),
        finished=kept * (job.integer("completions") or scale.replicas) if scale.replicas else 0,
    )


def _rolling_update(meta: Meta, spec: Mapping) -> RollingUpdate | None:
    strategy = spec.mapping("strategy")
    if meta.kind == "Deployment" and strategy.text("type") != "Recreate":
        defaults = (_ONE, _ONE) if meta.group == "extensions" else (_QUARTER, _QUARTER)
        return _bounds(strategy.mapping("rollingUpdate"), *defaults)
    if meta.kind == "DeploymentConfig" and strategy.text("type") in ("", "Rolling"):
        return _bounds(strategy.mapping("rollingParams"), _QUARTER, _QUARTER)
    if meta.kind == "Rollout":
        if "blueGreen" in strategy.values:
            return RollingUpdate(IntOrPercent(100, True), _NONE, strategy.keys["blueGreen"].span, all_at_once=True)
        canary = strategy.mapping("canary")
        # With a traffic router, the stable set keeps its full size until the canary has reached its own.
        if canary.get("trafficRouting") and not canary.is_true("dynamicStableScale"):
            return RollingUpdate(IntOrPercent(100, True), _NONE, canary.keys["trafficRouting"].span)
        return _bounds(canary, _QUARTER, _QUARTER)
    strategy = spec.mapping("updateStrategy")
    if meta.kind == "DaemonSet" and strategy.text("type") != "OnDelete":
        return _bounds(strategy.mapping("rollingUpdate"), _NONE, _ONE)
    if meta.kind == "CloneSet":
        return _bounds(strategy, _NONE, IntOrPercent(20, percent=True))
    return None


def _bounds(node: Mapping, surge: IntOrPercent, unavailable: IntOrPercent) -> RollingUpdate | None:
    """None where a bound is a placeholder: nothing is then said about the rollout."""
    bounds = {"maxSurge": surge, "maxUnavailable": unavailable}
    span: Span | None = None
    for key in bounds if node is not EMPTY else ():
        if node.get(key):
            written = _INT_OR_PERCENT.fullmatch(node.text(key))
            if not written:
                return None
            bounds[key], span = IntOrPercent(int(written[1]), bool(written[2])), node.span_of(key)
    return RollingUpdate(bounds["maxSurge"], bounds["maxUnavailable"], span)
