"""The kubelet's static CPU manager, which a node has to opt in to."""

from reslint.kube.pod import Container, Pod
from reslint.kube.qos import qos_class
from reslint.kube.resources import CPU


def exclusive_cores(pod: Pod, container: Container) -> int:
    """How many CPUs the container would have to itself. With none, it runs in the shared pool."""
    request = container.resources.amount("requests", CPU)
    return request.value if pod.resources is None and request.is_whole and qos_class(pod) == "Guaranteed" else 0
