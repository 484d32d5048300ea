"""The OOM kills that the status of a pod records, as in the output of `kubectl get pods -o yaml`."""

from collections.abc import Iterator

from reslint.usage.documents import UsageDocument
from reslint.usage.series import OomKill, Owner

OOM_KILLED = "OOMKilled"


def read_pod_status(pod: UsageDocument) -> Iterator[OomKill]:
    """Raises `MalformedLine`."""
    metadata, status = pod.get("metadata"), pod.get("status")
    for container in (*status.get("containerStatuses").items(), *status.get("initContainerStatuses").items()):
        reasons = (container.get(state).get("terminated").get("reason").text for state in ("state", "lastState"))
        if OOM_KILLED in reasons:
            owner = Owner(metadata.get("namespace").text or None, metadata.required("name"))
            yield OomKill(owner, container.required("name"))
