"""The QoS class of an admitted pod."""

from typing import Literal, NamedTuple

from reslint.kube.pod import Container, Pod
from reslint.kube.resources import COMPUTE, SIDES, Resources

QoS = Literal["Guaranteed", "Burstable", "BestEffort"]
CLASSES: tuple[QoS, ...] = ("Guaranteed", "Burstable", "BestEffort")


class Obstacle(NamedTuple):
    """A resource with no limit, or with a request other than its limit."""

    container: Container | None  # None at pod level
    resources: Resources
    resource: str


def _examined(pod: Pod) -> list[tuple[Container | None, Resources]]:
    # Even an empty pod-level block hides the containers.
    if pod.resources is not None:
        return [(None, pod.resources)]
    return [(container, container.resources) for container in pod.containers]


def is_guaranteed_shape(resources: Resources, resource: str) -> bool:
    limit = resources.amount("limits", resource)
    return limit.nanos > 0 and resources.amount("requests", resource) == limit


def obstacles(pod: Pod) -> list[Obstacle]:
    """Everything that keeps the pod from Guaranteed."""
    return [
        Obstacle(container, resources, resource)
        for container, resources in _examined(pod)
        for resource in COMPUTE
        if not is_guaranteed_shape(resources, resource)
    ]


def qos_class(pod: Pod) -> QoS:
    if not any(
        resources.amount(side, resource).nanos > 0
        for _, resources in _examined(pod)
        for side in SIDES
        for resource in COMPUTE
    ):
        return "BestEffort"
    return "Burstable" if obstacles(pod) else "Guaranteed"
