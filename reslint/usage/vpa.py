"""The recommendation in the status of a VerticalPodAutoscaler."""

from collections.abc import Iterator

from reslint.kube.quantity import MIB
from reslint.usage.documents import UsageDocument
from reslint.usage.series import AMOUNTS, Caveat, Measure, Owner, Series, UsageItem

VPA = "vpa"
# The recommender raises every estimate to these, which it splits among the containers of a pod.
# They are the defaults of its flags, in `pkg/recommender/logic/recommender.go`.
_POD_FLOOR: dict[Measure, int] = {"cpu": 25, "memory": 250 * MIB}


def read_vpa(autoscaler: UsageDocument) -> Iterator[UsageItem]:
    spec = autoscaler.get("spec")
    namespace = autoscaler.get("metadata").get("namespace").text or None
    containers = list(autoscaler.get("status").get("recommendation").get("containerRecommendations").items())
    policies = {p.get("containerName").text: p for p in spec.get("resourcePolicy").get("containerPolicies").items()}
    for container in containers:
        owner = Owner(namespace, spec.get("targetRef").required("name"), spec.get("targetRef").get("kind").text)
        name = container.required("containerName")
        # `target` is held between minAllowed and maxAllowed, which say nothing of use.
        is_capped = not container.get("uncappedTarget").data
        amounts = container.get("target" if is_capped else "uncappedTarget")
        policy = (policies.get(name) or policies.get("*")) if is_capped else None
        if not isinstance(amounts.data, dict):
            raise container.fault("`target` is missing")
        for measure in (measure for measure in AMOUNTS if measure in amounts.data):
            amount = amounts.get(measure).amount(measure)
            if amount == _bound(policy, "maxAllowed", measure):
                yield Caveat(f"did not use the {measure} target of {owner}, container {name}: maxAllowed holds it down")
                continue
            floors = (_POD_FLOOR[measure] // len(containers), _bound(policy, "minAllowed", measure))
            yield Series(owner, name, measure, (amount,), VPA, is_upper_bound=amount in floors)


def _bound(policy: UsageDocument | None, key: str, measure: Measure) -> float | None:
    bound = policy.get(key).get(measure) if policy else None
    return bound.amount(measure) if bound and bound.text else None
