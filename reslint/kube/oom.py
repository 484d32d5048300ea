"""How the kubelet biases the kernel's OOM killer."""

from reslint.kube.pod import Container, Pod
from reslint.kube.qos import qos_class
from reslint.kube.resources import MEMORY
from reslint.kube.totals import aggregate
from reslint.kube.versions import SIDECAR_OOM_SCORE
from reslint.settings import DEFAULT_VERSION, KubernetesVersion

GUARANTEED, BEST_EFFORT = -997, 1000


def oom_score_adj(
    pod: Pod, container: Container, capacity: int | None, version: KubernetesVersion = DEFAULT_VERSION
) -> int | None:
    """`capacity` is the node's memory in bytes. None where the score depends on it and it is not given."""
    qos = qos_class(pod)
    if pod.priority_class == "system-node-critical" or qos == "Guaranteed":
        return GUARANTEED
    if qos == "BestEffort":
        return BEST_EFFORT
    request = container.resources.amount("requests", MEMORY).value
    if container.role == "sidecar" and SIDECAR_OOM_SCORE.is_in(version):
        apps = (other.resources.amount("requests", MEMORY).value for other in pod.containers if other.role == "app")
        request = max(request, min(apps, default=0))
    if pod_request := pod.pod_level().amount("requests", MEMORY).value:
        unclaimed = pod_request - aggregate(pod.containers, "requests", MEMORY).amount.value
        request += max(unclaimed, 0) // len(pod.containers)
    if not request:
        return BEST_EFFORT - 1
    if not capacity:
        return None
    return min(max(1000 - 1000 * request // capacity, 1000 + GUARANTEED), BEST_EFFORT - 1)
