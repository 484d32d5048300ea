"""The figures of a namespace's budget, for every format."""

from collections import Counter
from collections.abc import Iterator, Mapping

from reslint.checks.headroom import Rollout, lasting, rollout_state
from reslint.checks.requests import is_set_by_vpa
from reslint.kube.cgroup import unbounded
from reslint.kube.mesh import ANNOTATIONS
from reslint.kube.objects import ConfigMap, Namespace
from reslint.kube.qos import CLASSES
from reslint.kube.quota import canonical_key
from reslint.kube.resources import COMPUTE, CPU, MEMORY
from reslint.model.admitted import AdmittedWorkload
from reslint.model.namespaces import DeployedNamespace, Usage, usage
from reslint.phrases import decimal, listing, listing_of_some, noun

MAIN_KEYS = ("requests.cpu", "requests.memory", "limits.cpu", "limits.memory")


def heading(deployed: DeployedNamespace) -> str:
    return f"Namespace {deployed.name}" if deployed.name else "No namespace named"


def origin(deployed: DeployedNamespace) -> str:
    units = [unit.name for unit in deployed.units]
    shown = ", ".join(units[:5]) + (f" and {len(units) - 5} more" if len(units) > 5 else "")
    return shown + (f", with {deployed.variant}" if deployed.variant else "")


def summed_keys(peak: Usage) -> list[str]:
    return [*MAIN_KEYS, *sorted(peak.keys() - {*MAIN_KEYS, "pods", "count/pods"}), "pods"]


def running(deployed: DeployedNamespace) -> list[AdmittedWorkload]:
    return [admitted for admitted in deployed.workloads if admitted.creates_pods and admitted.counts.peak]


def qos_counts(deployed: DeployedNamespace) -> dict[str, int]:
    """Pods at rest."""
    counts: Counter[str] = Counter()
    for admitted in running(deployed):
        counts["unknown" if admitted.is_unknown else admitted.qos] += admitted.counts.steady
    return {name: counts[name] for name in (*CLASSES, "unknown") if name in CLASSES or counts[name]}


def unbounded_workloads(deployed: DeployedNamespace) -> dict[str, list[str]]:
    free = [(admitted, unbounded(admitted.pod)) for admitted in running(deployed)]
    return {r: [a.meta.name for a, resources in free if r in resources and not a.pod.is_unknown(r)] for r in COMPUTE}


def limit_ratios(deployed: DeployedNamespace) -> dict[str, str]:
    """Limits over requests, at rest, among the pods that are limited."""
    ratios = {}
    for resource in COMPUTE:
        used = usage((admitted for admitted in deployed.workloads if resource not in unbounded(admitted.pod)), "steady")
        request, limit = used.get(canonical_key(resource)), used.get(f"limits.{resource}")
        if request and limit:
            ratios[resource] = decimal(limit.nanos, request.nanos)
    return ratios


def rollouts(deployed: DeployedNamespace) -> dict[AdmittedWorkload, Rollout]:
    """The worst that any quota does to each workload's rollout."""
    states: dict[AdmittedWorkload, Rollout] = dict.fromkeys(deployed.workloads, "free")
    for charges in map(lasting, deployed.quota_charges):
        for admitted in charges.members:
            state = rollout_state(charges, admitted)
            if state != "free" and states[admitted] != "blocked":
                states[admitted] = state
    return states


def _some(names: list[str]) -> str:
    return listing_of_some(names, 6)


def _some_of(names: list[str], whole: list[AdmittedWorkload]) -> str:
    return "every workload" if len(names) == len(whole) > 1 else _some(names)


def _sentences(deployed: DeployedNamespace, groups: Mapping[str, list[AdmittedWorkload]]) -> Iterator[str]:
    for what, found in groups.items():
        if found:
            yield f"{what}: {_some_of([admitted.meta.name for admitted in found], deployed.workloads)}."


def troubles(deployed: DeployedNamespace) -> Iterator[str]:
    """What the quotas do to the workloads."""
    for charges in deployed.quota_charges:
        if keys := charges.exceeded(charges.used("steady")):
            yield f"Over ResourceQuota {charges.quota.meta.name} at rest: {listing(keys)}."
    states = rollouts(deployed)
    yield from _sentences(
        deployed,
        {
            "Rollout blocked by the quota": [a for a, state in states.items() if state == "blocked"],
            "Rollout slowed by the quota": [a for a, state in states.items() if state == "slower"],
        },
    )


def caveats(deployed: DeployedNamespace) -> Iterator[str]:
    """What the sums leave out or assume."""
    workloads, counted = deployed.workloads, running(deployed)
    yield from _sentences(
        deployed,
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
            "Assumed to go to this namespace": [a for a in workloads if deployed.name and not a.namespace],
        },
    )
    likely = (match.object for admitted in workloads for match in admitted.scope.matches if match.assumption)
    titles = (f"{one.meta.kind} {one.meta.name}" for one in likely if not isinstance(one, ConfigMap | Namespace))
    if assumed := list(dict.fromkeys(titles)):
        yield f"Assumed to apply: {_some(assumed)}."
    for name in dict.fromkeys(name for admitted in workloads for name in admitted.scope.undecided):
        if not name.startswith("ConfigMap "):
            yield f"{name} is written in several ways that differ, so none is applied."


def _has_vpa(admitted: AdmittedWorkload) -> bool:
    return any(is_set_by_vpa(admitted, container, name) for container in admitted.pod.running() for name in COMPUTE)


def remarks(deployed: DeployedNamespace) -> list[str]:
    return [*troubles(deployed), *caveats(deployed)]


def overview(deployed: DeployedNamespace) -> Iterator[str]:
    if classes := [f"{count:,} {name}" for name, count in qos_counts(deployed).items() if count]:
        yield f"QoS classes at rest: {', '.join(classes)}."
    if ratios := [f"{ratio}× for {noun(resource)}" for resource, ratio in limit_ratios(deployed).items()]:
        yield f"Limits over requests, in limited pods: {listing(ratios)}."
    free = unbounded_workloads(deployed)
    groups = {"CPU and memory": free[CPU]} if free[CPU] == free[MEMORY] else {noun(r): free[r] for r in COMPUTE}
    for what, names in groups.items():
        if names:
            yield f"Unbounded in {what}: {_some_of(names, deployed.workloads)}."
