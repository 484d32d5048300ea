"""A ResourceQuota that would hold a namespace's peak."""

import json
from collections.abc import Sequence

from reslint.checks.spelling import is_bytes
from reslint.kube.quantity import MIB, Quantity
from reslint.kube.quota import unstated_keys
from reslint.output.budget_figures import origin, remarks, summed_keys
from reslint.output.escape import printable, without_commands
from reslint.output.json_data import dump
from reslint.sources.namespaces import Tenancy, usage


def _hard(tenancy: Tenancy) -> tuple[dict[str, str], list[str]]:
    """The keys to set, and those left out because tracking them would refuse some pod."""
    peak = usage(tenancy.workloads, "peak")
    unstated = {key for applied in tenancy.workloads if applied.creates_pods for key in unstated_keys(applied.pod)}
    hard = {}
    for key in summed_keys(peak):
        if peak.get(key) and key not in unstated:
            whole_mebibytes = Quantity.of(-(-peak[key].value // MIB) * MIB, "BinarySI")
            hard[key] = str(whole_mebibytes if is_bytes(key.partition(".")[2]) else peak[key])
    return hard, [key for key in summed_keys(peak) if key in unstated]


def _name(tenancy: Tenancy) -> str:
    return next((account.quota.meta.name for account in tenancy.accounts if not account.quota.scopes), "compute")


def suggested_quotas(tenancies: Sequence[Tenancy], *, as_json: bool = False) -> str:
    if as_json:
        items = [
            {
                "apiVersion": "v1",
                "kind": "ResourceQuota",
                "metadata": {"name": _name(tenancy)} | ({"namespace": tenancy.name} if tenancy.name else {}),
                "spec": {"hard": _hard(tenancy)[0]},
            }
            for tenancy in tenancies
        ]
        return dump({"apiVersion": "v1", "kind": "List", "items": items})
    return without_commands("---\n".join(map(_yaml, tenancies)))


def _yaml(tenancy: Tenancy) -> str:
    hard, unstated = _hard(tenancy)
    comments = [f"The peak of {origin(tenancy)}, with every autoscaler at its maximum and every rollout at once."]
    if unstated:
        comments.append(f"Left out, because some container does not state it: {', '.join(unstated)}.")
    comments += (remark for remark in remarks(tenancy) if not remark.startswith("Rollout"))
    lines = [f"# {printable(comment)}" for comment in comments]
    lines += ["apiVersion: v1", "kind: ResourceQuota", "metadata:", f"  name: {json.dumps(_name(tenancy))}"]
    if tenancy.name:
        lines.append(f"  namespace: {json.dumps(tenancy.name)}")
    lines += ["spec:", "  hard:" if hard else "  hard: {}", *(f'    {key}: "{value}"' for key, value in hard.items())]
    return "\n".join(lines) + "\n"
