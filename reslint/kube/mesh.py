"""The proxy that Istio or Linkerd injects, as far as labels and annotations show."""

from collections.abc import Mapping

from reslint.kube.objects import Namespace
from reslint.kube.pod import Container, Pod, Role
from reslint.kube.quantity import InvalidQuantity, QuantityTooLarge, parse_quantity
from reslint.kube.resources import Resources, Value
from reslint.span import Text

_ISTIO_ANNOTATIONS = {
    "requests.cpu": "sidecar.istio.io/proxyCPU",
    "requests.memory": "sidecar.istio.io/proxyMemory",
    "limits.cpu": "sidecar.istio.io/proxyCPULimit",
    "limits.memory": "sidecar.istio.io/proxyMemoryLimit",
}
_LINKERD_ANNOTATIONS = {
    "requests.cpu": "config.linkerd.io/proxy-cpu-request",
    "requests.memory": "config.linkerd.io/proxy-memory-request",
    "limits.cpu": "config.linkerd.io/proxy-cpu-limit",
    "limits.memory": "config.linkerd.io/proxy-memory-limit",
}
# For each mesh, the pod annotation that sets each field of its proxy.
ANNOTATIONS = {"Istio": _ISTIO_ANNOTATIONS, "Linkerd": _LINKERD_ANNOTATIONS}
PROXY_NAMES = {"Istio": "istio-proxy", "Linkerd": "linkerd-proxy"}
_ISTIO_DEFAULTS = {
    "requests.cpu": "100m",
    "requests.memory": "128Mi",
    "limits.cpu": "2",
    "limits.memory": "1Gi",
}
_ISTIO_INJECT = "sidecar.istio.io/inject"


def injected_proxy(pod: Pod, namespace: Namespace | None) -> Container | None:
    if pod.host_network or not (pod.labels or pod.annotations or namespace):
        return None
    if (cause := _istio_cause(pod, namespace)) and not pod.container(PROXY_NAMES["Istio"]):
        resources = _annotated(pod.annotations, "Istio")
        # Any one annotation discards all four defaults.
        if resources == Resources():
            resources = _resources({k: Value(parse_quantity(v), origin="Istio") for k, v in _ISTIO_DEFAULTS.items()})
        native = _value(pod.annotations, "sidecar.istio.io/nativeSidecar") != "false"
        role: Role = "sidecar" if native else "app"
        return Container(PROXY_NAMES["Istio"], role, resources, cause.span, injected_by="Istio")
    annotations = {**(namespace.meta.annotations if namespace else {}), **pod.annotations}
    cause = annotations.get("linkerd.io/inject")
    if cause and cause.value in ("enabled", "ingress") and not pod.container(PROXY_NAMES["Linkerd"]):
        resources = _annotated(annotations, "Linkerd")
        return Container(PROXY_NAMES["Linkerd"], "sidecar", resources, cause.span, injected_by="Linkerd")
    return None


def _value(entries: Mapping[str, Text], key: str) -> str | None:
    return entries[key].value if key in entries else None


def _istio_cause(pod: Pod, namespace: Namespace | None) -> Text | None:
    labels = namespace.meta.labels if namespace else {}
    choice = pod.labels.get(_ISTIO_INJECT) or pod.annotations.get(_ISTIO_INJECT)
    if choice and choice.value.lower() not in ("true", "y", "yes", "on"):
        return None
    if "istio-injection" in labels:
        return labels["istio-injection"] if _value(labels, "istio-injection") == "enabled" else None
    # The webhook selects by labels alone. The annotation is a sign only while the Namespace is unseen.
    asked = pod.labels.get(_ISTIO_INJECT) or (None if namespace else choice)
    return labels.get("istio.io/rev") or pod.labels.get("istio.io/rev") or asked


def _annotated(annotations: Mapping[str, Text], mesh: str) -> Resources:
    values, unknown = {}, set()
    for field, key in ANNOTATIONS[mesh].items():
        if text := annotations.get(key):
            try:
                values[field] = Value(parse_quantity(text.value).stored(), text.span, mesh, text.value)
            except (InvalidQuantity, QuantityTooLarge):
                unknown.add(field)
    return _resources(values)._replace(unknown=frozenset(unknown))


def _resources(values: Mapping[str, Value]) -> Resources:
    requests, limits = (
        {field.removeprefix(side): value for field, value in values.items() if field.startswith(side)}
        for side in ("requests.", "limits.")
    )
    return Resources(requests, limits)
