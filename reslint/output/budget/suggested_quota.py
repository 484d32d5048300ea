"""A ResourceQuota that would hold a namespace's peak."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from reslint.checks.spelling import is_bytes
from reslint.kube.quantity import MIB, Quantity
from reslint.kube.quota import ResourceQuota, is_pod_key, unstated_keys
from reslint.model.admitted import AdmittedWorkload
from reslint.model.namespaces import DeployedNamespace, usage
from reslint.output.budget.figures import caveats, origin, summed_keys
from reslint.output.escape import printable, without_commands
from reslint.output.json_data import dump


class Suggestion(NamedTuple):
    metadata: dict[str, str]
    hard: dict[str, str]
    comments: list[str]


def _without_quotas(admitted: AdmittedWorkload) -> AdmittedWorkload:
    """A pod that today's quota refuses has to fit the one that replaces it."""
    quotas = [match for match in admitted.scope.matches if isinstance(match.object, ResourceQuota)]
    if admitted.creates_pods or not quotas:
        return admitted
    return admitted.but(scope=admitted.scope.without(quotas))


def _rounded(key: str, quantity: Quantity) -> str:
    if is_bytes(key.partition(".")[2]):
        return str(Quantity.of(quantity.mebibytes * MIB, "BinarySI"))
    return str(quantity)


def _suggest(deployed: DeployedNamespace) -> Suggestion:
    deployed = deployed._replace(workloads=list(map(_without_quotas, deployed.workloads)))
    quotas = [charges.quota for charges in deployed.quota_charges if charges.keys]
    replaced = next((quota for quota in quotas if not quota.scopes), None)
    peak = usage(deployed.workloads, "peak")
    # Tracking one of these would refuse some pod.
    unstated = {key for admitted in deployed.workloads for key in unstated_keys(admitted.pod)}
    keys = summed_keys(peak) + (["count/pods"] if replaced and "count/pods" in replaced.hard else [])
    hard = {key: _rounded(key, peak[key]) for key in keys if peak.get(key) and key not in unstated}
    comments = [f"The peak of {origin(deployed)}:", "every autoscaler at its maximum, and every rollout at once."]
    if left_out := [key for key in keys if key in unstated]:
        comments.append(f"Left out, because some container does not state it: {', '.join(left_out)}.")
    if replaced:
        # Applying it must not lift the bounds on services, volumes and the like.
        hard |= {key: str(value) for key, value in replaced.hard.items() if not is_pod_key(key)}
    name = replaced.meta.name if replaced else "compute"
    while not replaced and any(charges.quota.meta.name == name for charges in deployed.quota_charges):
        name += "-peak"
    if others := [quota.meta.name for quota in quotas if quota is not replaced]:
        comments.append(f"These quotas still apply: {', '.join(others)}.")
    metadata = {"name": name} | ({"namespace": deployed.name} if deployed.name else {})
    return Suggestion(metadata, hard, [*comments, *caveats(deployed)])


def suggested_quotas(deployed_namespaces: Sequence[DeployedNamespace], *, as_json: bool = False) -> str:
    suggestions = list(map(_suggest, deployed_namespaces))
    if as_json:
        items = [
            {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": {"hard": hard}}
            for metadata, hard, _ in suggestions
        ]
        return dump({"apiVersion": "v1", "kind": "List", "items": items})
    return without_commands("---\n".join(map(_yaml, suggestions))) or "# No workloads were found.\n"


def _yaml(suggestion: Suggestion) -> str:
    metadata, hard, comments = suggestion
    lines = [*(f"# {printable(comment)}" for comment in comments), "apiVersion: v1", "kind: ResourceQuota", "metadata:"]
    lines += (f"  {key}: {json.dumps(value)}" for key, value in metadata.items())
    lines += ["spec:", "  hard:" if hard else "  hard: {}"]
    lines += (f"    {key}: {json.dumps(value)}" for key, value in hard.items())
    return "\n".join(lines) + "\n"
