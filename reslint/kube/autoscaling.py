"""HorizontalPodAutoscaler, KEDA's ScaledObject and VerticalPodAutoscaler."""

from collections.abc import Mapping
from typing import NamedTuple

from reslint.kube.cgroup import unbounded
from reslint.kube.downward import effective_limit
from reslint.kube.objects import Meta
from reslint.kube.pod import Container, Pod
from reslint.kube.quantity import ZERO, Quantity
from reslint.kube.resources import COMPUTE
from reslint.kube.totals import totals
from reslint.span import Span

DEFAULT_UTILIZATION = 80
KEDA_MAX_REPLICAS = 100


class Target(NamedTuple):
    kind: str
    name: str


class Metric(NamedTuple):
    """A CPU or memory metric. With neither target, the target cannot be known."""

    resource: str
    span: Span
    utilization: int | None = None  # percent of the request
    average_value: Quantity | None = None
    container: str | None = None
    # The autoscaler lists no metrics, which means this one.
    implied: bool = False
    container_span: Span | None = None


class HorizontalAutoscaler(NamedTuple):
    meta: Meta
    target: Target
    min_replicas: int
    max_replicas: int | None
    max_span: Span
    metrics: tuple[Metric, ...] = ()
    min_span: Span | None = None


class VerticalAutoscaler(NamedTuple):
    meta: Meta
    target: Target
    update_mode: str = "Recreate"
    # The resources that it controls, by container name or "*".
    policies: Mapping[str, tuple[str, ...]] = {}

    def controls(self, container: str) -> tuple[str, ...]:
        if self.update_mode == "Off":
            return ()
        return self.policies.get(container, self.policies.get("*", COMPUTE))


def measured(pod: Pod, metric: Metric) -> list[Container]:
    """The containers whose usage the metric adds up. Ordinary init containers are not among them."""
    return [container for container in pod.running() if metric.container in (None, container.name)]


def _uses_pod_level(pod: Pod, metric: Metric) -> bool:
    return metric.container is None and bool(pod.pod_level().requests)


def without_request(pod: Pod, metric: Metric) -> list[Container]:
    """The containers for which a utilization cannot be computed."""
    if pod.is_unknown(metric.resource):
        return []
    containers = measured(pod, metric)
    if not _uses_pod_level(pod, metric):
        lacking = [container for container in containers if metric.resource not in container.resources.requests]
        if lacking:
            return lacking
    # An explicit zero passes, unless the total is zero.
    return [] if request_base(pod, metric) else containers[-1:]


def request_base(pod: Pod, metric: Metric) -> Quantity:
    """What 100% utilization is for one pod."""
    if _uses_pod_level(pod, metric):
        return totals(pod, "requests").get(metric.resource, ZERO)
    return sum((c.resources.amount("requests", metric.resource) for c in measured(pod, metric)), ZERO)


def threshold(pod: Pod, metric: Metric) -> Quantity | None:
    """The average usage of a pod that the autoscaler steers towards."""
    if metric.utilization is None:
        return metric.average_value
    if pod.is_unknown(metric.resource) or without_request(pod, metric) or not measured(pod, metric):
        return None
    base = request_base(pod, metric)
    return Quantity(base.nanos * metric.utilization // 100, base.format)


def ceiling(pod: Pod, metric: Metric) -> Quantity | None:
    """The most that the measured containers can use, if they are limited."""
    limits = [effective_limit(pod, container, metric.resource) for container in measured(pod, metric)]
    if not limits or not all(limits):
        return None
    summed = sum((limit.quantity for limit in limits if limit), ZERO)
    return summed if metric.resource in unbounded(pod) else min(summed, totals(pod, "limits")[metric.resource])
