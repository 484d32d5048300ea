"""The recommendation in the status of a VerticalPodAutoscaler."""

from collections.abc import Iterator

from reslint.usage.documents import UsageDocument
from reslint.usage.series import METRICS, Owner, Series


def read_vpa(autoscaler: UsageDocument) -> Iterator[Series]:
    target = autoscaler.get("spec").get("targetRef")
    namespace = autoscaler.get("metadata").get("namespace").text or None
    for container in autoscaler.get("status").get("recommendation").get("containerRecommendations").items():
        owner = Owner(namespace, target.required("name"), target.get("kind").text)
        # `target` is held between minAllowed and maxAllowed, which say nothing of use.
        amounts = container.get("uncappedTarget" if container.get("uncappedTarget").data else "target")
        if not isinstance(amounts.data, dict):
            raise container.fault("`target` is missing")
        for metric in METRICS[:2]:
            if metric in amounts.data:
                amount = amounts.get(metric).amount(metric)
                yield Series(owner, container.required("containerName"), metric, (amount,), estimated=True)
