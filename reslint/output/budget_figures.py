"""The figures of a namespace's budget, for every format."""

from collections import Counter
from collections.abc import Iterator

from reslint.checks.quota import rollout_state
from reslint.checks.wording import decimal, listing, noun
from reslint.kube.cgroup import unbounded
from reslint.kube.qos import CLASSES
from reslint.kube.quota import canonical_key
from reslint.kube.resources import COMPUTE
from reslint.sources.applied import Applied
from reslint.sources.namespaces import Tenancy, Usage, usage

MAIN_KEYS = ("requests.cpu", "requests.memory", "limits.cpu", "limits.memory")


def heading(tenancy: Tenancy) -> str:
    return f"Namespace {tenancy.name}" if tenancy.name else "No namespace named"


def origin(tenancy: Tenancy) -> str:
    units = [unit.name for unit in tenancy.units]
    shown = ", ".join(units[:5]) + (f" and {len(units) - 5} more" if len(units) > 5 else "")
    return shown + (f", with {tenancy.variant}" if tenancy.variant else "")


def summed_keys(peak: Usage) -> list[str]:
    return [*MAIN_KEYS, *sorted(peak.keys() - {*MAIN_KEYS, "pods", "count/pods"}), "pods"]


def running(tenancy: Tenancy) -> list[Applied]:
    return [applied for applied in tenancy.workloads if applied.creates_pods and applied.counts.peak]


def qos_counts(tenancy: Tenancy) -> dict[str, int]:
    """Pods at rest."""
    counts: Counter[str] = Counter()
    for applied in running(tenancy):
        counts["unknown" if applied.is_unknown else applied.qos] += applied.counts.steady
    return {name: counts[name] for name in (*CLASSES, "unknown") if name in CLASSES or counts[name]}


def unbounded_workloads(tenancy: Tenancy) -> dict[str, list[str]]:
    free = [(applied, unbounded(applied.pod)) for applied in running(tenancy)]
    return {r: [a.meta.name for a, resources in free if r in resources and not a.pod.is_unknown(r)] for r in COMPUTE}


def limit_ratios(tenancy: Tenancy) -> dict[str, str]:
    """Limits over requests, at rest, among the pods that are limited."""
    ratios = {}
    for resource in COMPUTE:
        used = usage((applied for applied in tenancy.workloads if resource not in unbounded(applied.pod)), "steady")
        request, limit = used.get(canonical_key(resource)), used.get(f"limits.{resource}")
        if request and limit:
            ratios[resource] = decimal(limit.nanos, request.nanos)
    return ratios


def rollout(tenancy: Tenancy, applied: Applied) -> str:
    states = {
        rollout_state(account, applied)
        for account in tenancy.accounts
        if account.is_charged_for(applied) and not account.exceeded(account.always_used)
    }
    return "blocked" if "blocked" in states else "slower" if "slower" in states else "free"


def _some(names: list[str]) -> str:
    return listing(names if len(names) <= 6 else [*names[:5], f"{len(names) - 5} more"])


def remarks(tenancy: Tenancy) -> Iterator[str]:
    """What the sums leave out or assume."""
    workloads = tenancy.workloads
    states = {applied: rollout(tenancy, applied) for applied in workloads}
    scales = {applied: applied.workload.scale for applied in workloads}
    groups = {
        "Refused, so not counted": [a for a in workloads if not a.creates_pods],
        "Rollout blocked by the quota": [a for a in workloads if states[a] == "blocked"],
        "Rollout slowed by the quota": [a for a in workloads if states[a] == "slower"],
        "Counted on one node (give --nodes)": [
            a for a in workloads if scales[a].per_node and not a.settings.node_count
        ],
        "Counted as one run, though runs may overlap": [a for a in workloads if scales[a].overlaps],
        "Has values that are unknown, so counted too low": [
            a for a in workloads if a.creates_pods and (a.is_unknown or scales[a].unknown)
        ],
    }
    yield from (f"{what}: {_some([a.meta.name for a in found])}." for what, found in groups.items() if found)
    for assumption in dict.fromkeys(assumption for applied in workloads for assumption in applied.assumptions):
        yield f"This assumes that {assumption}."
    for name in dict.fromkeys(name for applied in workloads for name in applied.scope.undecided):
        yield f"{name} has alternatives that differ, so none is applied."


def overview(tenancy: Tenancy) -> Iterator[str]:
    if classes := [f"{count:,} {name}" for name, count in qos_counts(tenancy).items() if count]:
        yield f"QoS classes of the pods at rest: {', '.join(classes)}."
    if ratios := [f"{ratio}× for {noun(resource)}" for resource, ratio in limit_ratios(tenancy).items()]:
        yield f"Limits over requests, where pods are limited: {listing(ratios)}."
    for resource, names in unbounded_workloads(tenancy).items():
        if names:
            yield f"Unbounded in {noun(resource)}: {_some(names)}."
