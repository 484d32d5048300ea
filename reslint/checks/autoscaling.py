"""Rules on autoscalers and the pods that they steer."""

from collections import defaultdict
from collections.abc import Iterator

from reslint.checks.requests import how_to_set
from reslint.checks.wording import amount, listing, noun
from reslint.finding import Finding, Related
from reslint.kube.autoscaling import (
    HorizontalAutoscaler,
    Metric,
    VerticalAutoscaler,
    ceiling,
    measured,
    request_base,
    threshold,
    without_request,
)
from reslint.sources.applied import Applied


def metrics_of(applied: Applied) -> Iterator[tuple[HorizontalAutoscaler, Metric]]:
    for scaler in applied.scope.all(HorizontalAutoscaler):
        yield from ((scaler, metric) for metric in scaler.metrics)


def short_title(scaler: HorizontalAutoscaler | VerticalAutoscaler) -> str:
    kind = {"HorizontalPodAutoscaler": "HPA", "VerticalPodAutoscaler": "VPA"}.get(scaler.meta.kind, scaler.meta.kind)
    return f"{kind} {scaler.meta.name}"


def _target(metric: Metric) -> Related:
    return Related(
        "with no metrics, the target is 80% of the CPU request" if metric.implied else "the target",
        metric.span,
    )


def hpa_missing_request(applied: Applied) -> Iterator[Finding]:
    gaps: dict[str, dict[str, tuple[HorizontalAutoscaler, Metric]]] = defaultdict(dict)
    for scaler, metric in metrics_of(applied):
        if metric.container and not measured(applied.pod, metric):
            yield Finding(
                f"{short_title(scaler)} measures container {metric.container}, and the pod runs none of that name, "
                "so it gets no metric",
                metric.span,
                f"name {listing((container.name for container in applied.pod.running()), 'or')}",
                fields=(f"metric.{metric.container}",),
            )
        elif metric.utilization is not None:
            for container in without_request(applied.pod, metric):
                gaps[container.name].setdefault(metric.resource, (scaler, metric))
    rivals = [name for name in applied.scope.undecided if name.startswith("LimitRange ")]
    for container in applied.pod.containers:
        if resources := gaps.get(container.name):
            scaler = next(iter(resources.values()))[0]
            fields = [f"requests.{resource}" for resource in resources]
            names = listing(map(noun, resources))
            yield Finding(
                f"{short_title(scaler)} scales on {names} as a share of the request, and {container.name} requests none, "
                "so the metric stays <unknown>",
                container.span,
                how_to_set(container, fields),
                container.name,
                tuple(fields),
                tuple(_target(metric) for _, metric in resources.values()),
                absent=True,
                assumes=tuple(f"{name} supplies no default" for name in rivals),
            )


def hpa_target_unreachable(applied: Applied) -> Iterator[Finding]:
    for scaler, metric in metrics_of(applied):
        target, most = threshold(applied.pod, metric), ceiling(applied.pod, metric)
        if target is None or most is None or target <= most or applied.is_refused:
            continue
        resource = metric.resource
        wanted, advice = (
            amount(resource, target),
            f"lower the target below {amount(resource, most)}, or raise the limit",
        )
        if metric.utilization is not None:
            base = request_base(applied.pod, metric)
            wanted = f"{metric.utilization}% of {amount(resource, base)} = {wanted}"
            advice = f"lower the target below {most.nanos * 100 // base.nanos}%, or raise the limit"
        limits = (container.resources.limits.get(resource) for container in measured(applied.pod, metric))
        yield Finding(
            f"{short_title(scaler)} scales up above {wanted} of {noun(resource)}, and the limit stops a pod at "
            f"{amount(resource, most)}, so it never does",
            metric.span,
            advice,
            metric.container,
            (f"metric.{resource}",),
            tuple(Related("the limit", limit.span, True) for limit in limits if limit and limit.span),
            label="the target",
        )


def hpa_vpa_conflict(applied: Applied) -> Iterator[Finding]:
    for vertical in applied.scope.all(VerticalAutoscaler):
        shared = {
            metric.resource: (scaler, metric)
            for scaler, metric in metrics_of(applied)
            if any(metric.resource in vertical.controls(container.name) for container in measured(applied.pod, metric))
        }
        if shared:
            scaler = next(iter(shared.values()))[0]
            yield Finding(
                f"{short_title(vertical)} and {short_title(scaler)} both steer by {listing(map(noun, shared))}, "
                "so each undoes what the other does",
                vertical.meta.span,
                'leave that resource out of `controlledResources`, or set `updateMode: "Off"`',
                fields=(f"vpa.{vertical.meta.name}",),
                related=tuple(_target(metric) for _, metric in shared.values()),
            )
