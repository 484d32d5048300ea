"""HorizontalPodAutoscaler, KEDA's ScaledObject and VerticalPodAutoscaler."""

from collections.abc import Mapping
from typing import NamedTuple

from reslint.kube.autoscaler_faults import AutoscalerFault
from reslint.kube.cgroup import unbounded
from reslint.kube.downward import effective_limit
from reslint.kube.objects import Meta
from reslint.kube.pod import Container, Pod
from reslint.kube.quantity import NANO, ONE, ZERO, Quantity
from reslint.kube.resources import COMPUTE
from reslint.kube.totals import totals
from reslint.kube.versions import HPA_TOLERANCE
from reslint.settings import DEFAULT_VERSION, KubernetesVersion
from reslint.span import Span, Text

DEFAULT_UTILIZATION = 80
KEDA_MAX_REPLICAS = 100
# The controller does nothing while usage is this close to the target (podautoscaler/replica_calculator.go).
DEFAULT_TOLERANCE = Quantity.of_milli(100)


class Target(NamedTuple):
    kind: str
    name: str


class TargetReference(NamedTuple):
    """How an autoscaler writes its target. A field that is left out has the place of the reference."""

    api_version: Text
    kind: Text
    name: Text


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
    reference: TargetReference | None = None
    faults: tuple[AutoscalerFault, ...] = ()
    # As written in `behavior`.
    scale_up_tolerance: Quantity | None = None
    scale_down_tolerance: Quantity | None = None
    # `selectPolicy: Disabled` forbids it.
    may_scale_down: bool = True
    # For a ScaledObject: the HorizontalPodAutoscaler that KEDA keeps for it, and its count of pods while idle.
    hpa_name: str | None = None
    idle_replicas: int | None = None

    @property
    def has_valid_bounds(self) -> bool:
        return self.max_replicas is not None and self.max_replicas >= max(self.min_replicas, 1)

    @property
    def is_refused(self) -> bool:
        """Whether every version of Kubernetes or KEDA refuses it."""
        return any(fault.is_lasting for fault in self.faults)


class VerticalAutoscaler(NamedTuple):
    meta: Meta
    target: Target
    update_mode: str = "Recreate"
    # The resources that it controls, by container name or "*".
    policies: Mapping[str, tuple[str, ...]] = {}
    reference: TargetReference | None = None
    faults: tuple[AutoscalerFault, ...] = ()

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


class Band(NamedTuple):
    """The average usage of a pod within which the autoscaler does nothing."""

    scales_down_below: Quantity
    target: Quantity
    scales_up_above: Quantity


def tolerances(
    autoscaler: HorizontalAutoscaler, version: KubernetesVersion = DEFAULT_VERSION
) -> tuple[Quantity, Quantity]:
    """For scaling down and up, as shares of the target."""

    def in_force(written: Quantity | None) -> Quantity:
        return written if written is not None and HPA_TOLERANCE.is_in(version) else DEFAULT_TOLERANCE

    return in_force(autoscaler.scale_down_tolerance), in_force(autoscaler.scale_up_tolerance)


def band(
    pod: Pod, autoscaler: HorizontalAutoscaler, metric: Metric, version: KubernetesVersion = DEFAULT_VERSION
) -> Band | None:
    if (target := threshold(pod, metric)) is None:
        return None
    down, up = tolerances(autoscaler, version)
    low, high = (Quantity(target.nanos * share.nanos // NANO, target.format) for share in (ONE - down, ONE + up))
    return Band(low, target, high)


def ceiling(pod: Pod, metric: Metric) -> Quantity | None:
    """The most that the measured containers can use, if they are limited."""
    limits = [effective_limit(pod, container, metric.resource) for container in measured(pod, metric)]
    if not limits or not all(limits):
        return None
    summed = sum((limit.quantity for limit in limits if limit), ZERO)
    return summed if metric.resource in unbounded(pod) else min(summed, totals(pod, "limits")[metric.resource])
