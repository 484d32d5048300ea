"""Istio, Linkerd, Dapr and Vault: which pods each adds a container to, and how that is sized. One row is one injector.

Each is taken as its own chart installs it. One that is configured otherwise has other defaults.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from reslint.kube.objects import Namespace
from reslint.kube.pod import Pod, Role
from reslint.kube.versions import ISTIO_NATIVE_SIDECAR
from reslint.settings import KubernetesVersion
from reslint.span import Text

_ISTIO_INJECT = "sidecar.istio.io/inject"
_ISTIO_REVISION = "istio.io/rev"
_ISTIO_IGNORED_NAMESPACES = ("kube-system", "kube-public", "kube-node-lease", "local-path-storage")
_VAULT = "vault.hashicorp.com/agent-"
# How Go's strconv.ParseBool spells its two values, and how Dapr spells true in lower case.
_GO_TRUE = ("1", "t", "T", "true", "True", "TRUE")
_GO_FALSE = ("0", "f", "F", "false", "False", "FALSE")
_DAPR_TRUE = ("1", "t", "true", "y", "yes", "on")


class Asked(NamedTuple):
    """A pod's request for an injector's container."""

    # The label or annotation that asks for it.
    cause: Text
    role: Role
    # The annotations that size it.
    annotations: Mapping[str, Text]


class Injector(NamedTuple):
    name: str
    # What its makers call the container.
    noun: str
    container: str
    # The annotation that sets each field, such as "requests.cpu".
    annotations: Mapping[str, str]
    is_asked: Callable[[Pod, Namespace | None, KubernetesVersion], Asked | None]
    defaults: Mapping[str, str] = {}
    # Any one annotation discards all the defaults, and not only its own.
    discards_defaults: bool = False
    # An init container that gets the same values. It is left out wherever it changes no total.
    init_container: str | None = None
    # A container of the same name in the pod is merged over the injector's. Other injectors leave such a pod alone.
    takes_overlay: bool = False

    @property
    def assumption(self) -> str:
        return f"{self.name} injects its {self.noun}"


def _text(entries: Mapping[str, Text], key: str) -> str:
    return entries[key].value if key in entries else ""


def _istio(pod: Pod, namespace: Namespace | None, version: KubernetesVersion) -> Asked | None:
    if pod.host_network or (namespace and namespace.meta.name in _ISTIO_IGNORED_NAMESPACES):
        return None
    # A gateway's template sets no resources, and a pod with a status has been injected already.
    templates = _text(pod.annotations, "inject.istio.io/templates") or "sidecar"
    if "sidecar" not in templates.replace(" ", "").split(",") or "sidecar.istio.io/status" in pod.annotations:
        return None
    cause = _istio_cause(pod, namespace)
    choice = _text(pod.annotations, "sidecar.istio.io/nativeSidecar")
    is_native = choice != "false" if choice else ISTIO_NATIVE_SIDECAR.is_in(version)
    return Asked(cause, "sidecar" if is_native else "app", pod.annotations) if cause else None


def _istio_cause(pod: Pod, namespace: Namespace | None) -> Text | None:
    labels = namespace.meta.labels if namespace else {}
    # Any value but "true" and "false" leaves the choice to the namespace.
    choice = pod.labels.get(_ISTIO_INJECT) or pod.annotations.get(_ISTIO_INJECT)
    if choice and choice.value == "false":
        return None
    if switch := labels.get("istio-injection"):
        return switch if switch.value == "enabled" else None
    if revision := labels.get(_ISTIO_REVISION) or pod.labels.get(_ISTIO_REVISION):
        return revision
    # The webhook selects by labels alone. The annotation is a sign only while the Namespace is unseen.
    if choice and choice.value == "true" and (_ISTIO_INJECT in pod.labels or not namespace):
        return choice
    # No image has this name, so the pod is written for injection.
    overlay = pod.container("istio-proxy")
    return Text(overlay.image, overlay.span) if overlay and overlay.image == "auto" else None


def _linkerd(pod: Pod, namespace: Namespace | None, _: KubernetesVersion) -> Asked | None:
    annotations = {**(namespace.meta.annotations if namespace else {}), **pod.annotations}
    cause = annotations.get("linkerd.io/inject")
    if pod.host_network or not cause or cause.value not in ("enabled", "ingress"):
        return None
    keys = (f"config{stage}.linkerd.io/proxy-enable-native-sidecar" for stage in ("", ".beta", ".alpha"))
    choice = next((annotations[key].value for key in keys if key in annotations), "")
    return Asked(cause, "app" if choice in _GO_FALSE else "sidecar", annotations)


def _dapr(pod: Pod, _namespace: Namespace | None, _: KubernetesVersion) -> Asked | None:
    def is_on(key: str) -> bool:
        return _text(pod.annotations, key).strip().lower() in _DAPR_TRUE

    if not is_on("dapr.io/enabled"):
        return None
    role: Role = "sidecar" if is_on("dapr.io/enable-native-sidecar") else "app"
    return Asked(pod.annotations["dapr.io/enabled"], role, pod.annotations)


def _vault(pod: Pod, _namespace: Namespace | None, _: KubernetesVersion) -> Asked | None:
    def setting(name: str) -> str:
        return _text(pod.annotations, _VAULT + name)

    only_prepares = setting("pre-populate-only") in _GO_TRUE
    if setting("inject") not in _GO_TRUE or setting("inject-status") == "injected":
        return None
    if only_prepares and setting("pre-populate") in _GO_FALSE:
        return None
    # What a patch makes of the agent's resources is not worked out, so the agent is left out.
    if "/resources" in setting("init-json-patch" if only_prepares else "json-patch"):
        return None
    return Asked(pod.annotations[f"{_VAULT}inject"], "init" if only_prepares else "app", pod.annotations)


INJECTORS = (
    # istio/istio: pkg/kube/inject, and injection-template.yaml and mutatingwebhook.yaml in the istiod chart.
    Injector(
        "Istio",
        "proxy",
        "istio-proxy",
        {
            "requests.cpu": "sidecar.istio.io/proxyCPU",
            "requests.memory": "sidecar.istio.io/proxyMemory",
            "limits.cpu": "sidecar.istio.io/proxyCPULimit",
            "limits.memory": "sidecar.istio.io/proxyMemoryLimit",
        },
        _istio,
        {"requests.cpu": "100m", "requests.memory": "128Mi", "limits.cpu": "2", "limits.memory": "1Gi"},
        discards_defaults=True,
        init_container="istio-init",
        takes_overlay=True,
    ),
    # linkerd/linkerd2: pkg/k8s/labels.go and pkg/inject/inject.go.
    Injector(
        "Linkerd",
        "proxy",
        "linkerd-proxy",
        {
            "requests.cpu": "config.linkerd.io/proxy-cpu-request",
            "requests.memory": "config.linkerd.io/proxy-memory-request",
            "limits.cpu": "config.linkerd.io/proxy-cpu-limit",
            "limits.memory": "config.linkerd.io/proxy-memory-limit",
            "requests.ephemeral-storage": "config.linkerd.io/proxy-ephemeral-storage-request",
            "limits.ephemeral-storage": "config.linkerd.io/proxy-ephemeral-storage-limit",
        },
        _linkerd,
    ),
    # dapr/dapr: pkg/injector/patcher.
    Injector(
        "Dapr",
        "sidecar",
        "daprd",
        {
            "requests.cpu": "dapr.io/sidecar-cpu-request",
            "requests.memory": "dapr.io/sidecar-memory-request",
            "limits.cpu": "dapr.io/sidecar-cpu-limit",
            "limits.memory": "dapr.io/sidecar-memory-limit",
        },
        _dapr,
    ),
    # hashicorp/vault-k8s: agent-inject/agent.
    Injector(
        "Vault",
        "agent",
        "vault-agent",
        {
            "requests.cpu": "vault.hashicorp.com/agent-requests-cpu",
            "requests.memory": "vault.hashicorp.com/agent-requests-mem",
            "limits.cpu": "vault.hashicorp.com/agent-limits-cpu",
            "limits.memory": "vault.hashicorp.com/agent-limits-mem",
            "requests.ephemeral-storage": "vault.hashicorp.com/agent-requests-ephemeral",
            "limits.ephemeral-storage": "vault.hashicorp.com/agent-limits-ephemeral",
        },
        _vault,
        {"requests.cpu": "250m", "requests.memory": "64Mi", "limits.cpu": "500m", "limits.memory": "128Mi"},
        init_container="vault-agent-init",
    ),
)
INJECTORS_BY_NAME = {injector.name: injector for injector in INJECTORS}
