"""The proxy that Istio or Linkerd injects. This is a view of `injection`, which has every injector."""

from reslint.kube.injection import injections
from reslint.kube.injectors import INJECTORS_BY_NAME
from reslint.kube.objects import Namespace
from reslint.kube.pod import Container, Pod

_MESHES = ("Istio", "Linkerd")
# For each mesh, the pod annotation that sets each field of its proxy.
ANNOTATIONS = {mesh: INJECTORS_BY_NAME[mesh].annotations for mesh in _MESHES}
PROXY_NAMES = {mesh: INJECTORS_BY_NAME[mesh].container for mesh in _MESHES}


def injected_proxy(pod: Pod, namespace: Namespace | None) -> Container | None:
    """None too where the pod has a container of the proxy's name."""
    added = (container for injection in injections(pod, namespace) for container in injection.containers)
    return next((c for c in added if c.injected_by in _MESHES and c.name in PROXY_NAMES.values()), None)
