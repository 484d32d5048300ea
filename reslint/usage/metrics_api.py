"""PodMetrics objects of the metrics API."""

from collections.abc import Iterator

from reslint.usage.documents import UsageDocument
from reslint.usage.series import AMOUNTS, Owner, Series


def read_pod_metrics(pod: UsageDocument, seen: set[tuple[Owner, str]]) -> Iterator[Series]:
    """Asked twice between two scrapes, the API gives the same sample again; `seen` keeps it from counting twice."""
    metadata = pod.get("metadata")
    owner = Owner(metadata.get("namespace").text or None, metadata.required("name"))
    if stamp := pod.get("timestamp").text:
        if (owner, stamp) in seen:
            return
        seen.add((owner, stamp))
    for container in pod.get("containers").items():
        name, usage = container.required("name"), container.get("usage")
        if not isinstance(usage.data, dict):
            raise container.fault("`usage` is missing")
        for measure in AMOUNTS:
            if measure in usage.data:
                yield Series(owner, name, measure, (usage.get(measure).amount(measure),))
