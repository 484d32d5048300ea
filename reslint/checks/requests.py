"""Rules on what a pod leaves unset, and on what that does to its class and its total."""

from collections.abc import Iterator
from itertools import groupby

from reslint.checks.wording import amount, decimal, field_name, listing, noun, place_of, shown
from reslint.finding import Finding, Related
from reslint.kube.limitrange import LimitRange
from reslint.kube.mesh import ANNOTATIONS
from reslint.kube.pod import Container
from reslint.kube.qos import Obstacle, is_guaranteed_shape, obstacles
from reslint.kube.quantity import MIB, Quantity
from reslint.kube.resources import COMPUTE, CPU, FROM_CONTAINERS, MEMORY, Side
from reslint.kube.totals import aggregate
from reslint.sources.applied import Applied

_WITHOUT_REQUEST = {
    CPU: "it gets almost no CPU when the node is busy",
    MEMORY: "it is among the first to be evicted when the node runs short",
}


def own_running(applied: Applied) -> Iterator[Container]:
    """App containers and sidecars, without an injected proxy."""
    return (container for container in applied.pod.running() if not container.injected_by)


def is_left_unset(applied: Applied, container: Container, side: Side, resource: str) -> bool:
    """After defaults, with nothing at pod level, and not as the result of another problem."""
    if container.resources.states(side, resource):
        return False
    for pod in (applied.pod, applied.workload.pod):
        value = pod.pod_level().side(side).get(resource)
        if (value and value.origin != FROM_CONTAINERS) or f"{side}.{resource}" in pod.pod_level().unknown:
            return False
    # A LimitRange that is refused, or that has rivals, was meant to supply it.
    if any(name.startswith("LimitRange ") for name in applied.scope.undecided):
        return False
    refused = (match.object for match in applied.scope.matches if match.refused)
    return not any(isinstance(policy, LimitRange) for policy in refused)


def how_to_set(container: Container, fields: list[str]) -> str:
    if container.injected_by:
        annotations = ANNOTATIONS[container.injected_by]
        return f"set the pod annotation {listing(annotations.get(field, field) for field in fields)}"
    return f"set {listing(f'resources.{field}' for field in fields)}"


def missing_requests(applied: Applied) -> Iterator[Finding]:
    for container in own_running(applied):
        missing = [resource for resource in COMPUTE if is_left_unset(applied, container, "requests", resource)]
        if not missing:
            continue
        if applied.qos == "BestEffort" and not applied.is_unknown:
            outcome = "the pod is BestEffort: last in line for CPU, and first to be evicted"
        else:
            outcome = listing(_WITHOUT_REQUEST[resource] for resource in missing)
        fields = [f"requests.{resource}" for resource in missing]
        message = f"no {listing(map(noun, missing), 'or')} request is set, so {outcome}"
        advice = f"{how_to_set(container, fields)} to what it typically uses"
        yield Finding(message, container.span, advice, container.name, tuple(fields), absent=True)


def missing_memory_limit(applied: Applied) -> Iterator[Finding]:
    for container in own_running(applied):
        limit = container.resources.limits.get(MEMORY)
        if limit and not limit.quantity and not applied.pod.pod_level().states("limits", MEMORY):
            problem = "a memory limit of 0 is no limit"
        elif is_left_unset(applied, container, "limits", MEMORY) and (
            container.resources.requests.keys() & COMPUTE or applied.pod.pod_level().requests
        ):
            problem = "no memory limit is set"
        else:
            continue
        yield Finding(
            f"{problem}, so a leak here can take the node's memory from other pods",
            place_of(applied, container.name, limit),
            "set resources.limits.memory above its peak use",
            container.name,
            ("limits.memory",),
            absent=limit is None,
        )


def shortfall(obstacle: Obstacle) -> str:
    """What keeps one resource of one container from the shape of Guaranteed."""
    resource, resources = obstacle.resource, obstacle.resources
    request, limit = resources.requests.get(resource), resources.limits.get(resource)
    if not limit or not limit.quantity:
        return f"no {noun(resource)} limit"
    asked = shown(resource, request) if request else "0"
    return f"a {noun(resource)} request of {asked} and a limit of {shown(resource, limit)}"


def title(container: Container | None) -> str:
    if container is None:
        return "the pod-level block"
    return f"{ {'app': 'container', 'init': 'init container', 'sidecar': 'sidecar'}[container.role] } {container.name}"


def guaranteed_qos_lost(applied: Applied) -> Iterator[Finding]:
    apps = [container for container in own_running(applied) if container.role == "app"]
    if not apps or not all(is_guaranteed_shape(app.resources, resource) for app in apps for resource in COMPUTE):
        return
    if applied.is_unknown:
        return
    for container, group in groupby(obstacles(applied.pod), key=lambda obstacle: obstacle.container):
        found = list(group)
        resources, name = found[0].resources, container.name if container else None
        unequal = [resources.requests.get(o.resource) for o in found if resources.amount("limits", o.resource)]
        fields = [f"{side}.{obstacle.resource}" for obstacle in found for side in ("requests", "limits")]
        if container is None:
            advice = "remove the block, or give it equal CPU and memory requests and limits"
        elif container.injected_by:
            advice = f"{how_to_set(container, list(ANNOTATIONS[container.injected_by]))}, with requests equal to limits"
        else:
            advice = "give it CPU and memory limits, and requests equal to them"
        yield Finding(
            f"the app containers are shaped for Guaranteed, but {title(container)} has "
            f"{listing(map(shortfall, found))}, so the pod is {applied.qos}",
            span := place_of(applied, name, *unequal),
            advice,
            name,
            tuple(fields),
            absent=container is not None and span == container.span,
        )


def init_container_dominates(
    applied: Applied, *, ratio: float = 2, min_millicores: float = 500, min_mebibytes: float = 512
) -> Iterator[Finding]:
    pod = applied.pod
    if pod.containers[0].role == "app":
        return
    least = {CPU: Quantity.of_milli(int(min_millicores)), MEMORY: Quantity.of(int(min_mebibytes * MIB))}
    for resource in COMPUTE:
        total, running, peak = aggregate(pod.containers, "requests", resource)
        if not peak or running.nanos <= 0 or pod.is_unknown(resource) or resource in pod.pod_level().requests:
            continue
        if total.nanos * 100 >= running.nanos * round(ratio * 100) and total - running >= least[resource]:
            request, field = peak.resources.requests.get(resource), f"requests.{resource}"
            yield Finding(
                f"init container {peak.name} makes the pod reserve {amount(resource, total)} of {noun(resource)} for life, "
                f"{decimal(total.nanos, running.nanos, 1)} times the {amount(resource, running)} that it runs with",
                place_of(applied, peak.name, request),
                f"lower its {field_name(field)}: it can still use more, up to its limit",
                peak.name,
                (field,),
                (Related("with no request written, it gets this", request.span),)
                if request and request.span and request.origin.startswith("LimitRange/")
                else (),
            )
