"""The figures of a namespace's budget, for every format."""

from collections import Counter
from collections.abc import Iterator, Mapping

from reslint.checks.headroom import Rollout, lasting, rollout_state
from reslint.checks.requests import is_set_by_vpa
from reslint.checks.wording import decimal, listing, listing_of_some, noun
from reslint.kube.cgroup import unbounded
from reslint.kube.mesh import ANNOTATIONS
from reslint.kube.objects import ConfigMap, Namespace
from reslint.kube.qos import CLASSES
from reslint.kube.quota import canonical_key
from reslint.kube.resources import COMPUTE, CPU, MEMORY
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


def rollouts(tenancy: Tenancy) -> dict[Applied, Rollout]:
    """The worst that any quota does to each workload's rollout."""
    states: dict[Applied, Rollout] = dict.fromkeys(tenancy.workloads, "free")
    for account in map(lasting, tenancy.accounts):
        for applied in account.members:
            state = rollout_state(account, applied)
            if state != "free" and states[applied] != "blocked":
                states[applied] = state
    return states


def _some(names: list[str]) -> str:
    return listing_of_some(names, 6)


def _some_of(names: list[str], whole: list[Applied]) -> str:
    return "every workload" if len(names) == len(whole) > 1 else _some(names)


def _sentences(tenancy: Tenancy, groups: Mapping[str, list[Applied]]) -> Iterator[str]:
    for what, found in groups.items():
        if found:
            yield f"{what}: {_some_of([applied.meta.name for applied in found], tenancy.workloads)}."


def troubles(tenancy: Tenancy) -> Iterator[str]:
    """What the quotas do to the workloads."""
    for account in tenancy.accounts:
        if keys := account.exceeded(account.used("steady")):
            yield f"Over ResourceQuota {account.quota.meta.name} at rest: {listing(keys)}."
    states = rollouts(tenancy)
    yield from _sentences(
        tenancy,
        {
            "Rollout blocked by the quota": [a for a, state in states.items() if state == "blocked"],
            "Rollout slowed by the quota": [a for a, state in states.items() if state == "slower"],
        },
    )


def caveats(tenancy: Tenancy) -> Iterator[str]:
    """What the sums leave out or assume."""
    workloads, counted = tenancy.workloads, running(tenancy)
    yield from _sentences(
        tenancy,
        {
            "Refused, so not counted (`reslint check` says why)": [a for a in workloads if not a.creates_pods],
            "Counted on one node (give --nodes)": [
                a for a in counted if a.workload.scale.per_node and not a.settings.node_count
            ],
            "Counted as one run, though runs may overlap": [a for a in counted if a.workload.scale.overlaps],
            "Counted too low, as some values are unknown": [
                a for a in counted if a.is_unknown or a.workload.scale.unknown
            ],
            "Counted as written, though a VPA will change the values": [a for a in counted if _has_vpa(a)],
            **{
                f"Counted with the proxy that {mesh} is assumed to inject": [
                    a for a in counted if a.proxy and a.proxy.injected_by == mesh
                ]
                for mesh in ANNOTATIONS
            },
            "Assumed to go to this namespace": [a for a in workloads if tenancy.name and not a.namespace],
        },
    )
    likely = (match.object for applied in workloads for match in applied.scope.matches if match.assumption)
    titles = (f"{one.meta.kind} {one.meta.name}" for one in likely if not isinstance(one, ConfigMap | Namespace))
    if assumed := list(dict.fromkeys(titles)):
        yield f"Assumed to apply: {_some(assumed)}."
    for name in dict.fromkeys(name for applied in workloads for name in applied.scope.undecided):
        if not name.startswith("ConfigMap "):
            yield f"{name} is written in several ways that differ, so none is applied."


def _has_vpa(applied: Applied) -> bool:
    return any(is_set_by_vpa(applied, container, name) for container in applied.pod.running() for name in COMPUTE)


def remarks(tenancy: Tenancy) -> list[str]:
    return [*troubles(tenancy), *caveats(tenancy)]


def overview(tenancy: Tenancy) -> Iterator[str]:
    if classes := [f"{count:,} {name}" for name, count in qos_counts(tenancy).items() if count]:
        yield f"QoS classes at rest: {', '.join(classes)}."
    if ratios := [f"{ratio}× for {noun(resource)}" for resource, ratio in limit_ratios(tenancy).items()]:
        yield f"Limits over requests, in limited pods: {listing(ratios)}."
    free = unbounded_workloads(tenancy)
    groups = {"CPU and memory": free[CPU]} if free[CPU] == free[MEMORY] else {noun(r): free[r] for r in COMPUTE}
    for what, names in groups.items():
        if names:
            yield f"Unbounded in {what}: {_some_of(names, tenancy.workloads)}."
