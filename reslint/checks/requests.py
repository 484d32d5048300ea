"""Rules on what a pod leaves unset, and on what that does to its class and its total."""

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from reslint.checks.spelling import likely_resource
from reslint.checks.wording import is_own, place_of
from reslint.finding import Finding, Related
from reslint.kube.autoscaling import VerticalAutoscaler
from reslint.kube.injectors import INJECTORS_BY_NAME
from reslint.kube.limitrange import LimitRange
from reslint.kube.pod import Container
from reslint.kube.qos import Obstacle, is_guaranteed_shape, obstacles, qos_class
from reslint.kube.quantity import MIB, Quantity
from reslint.kube.resources import COMPUTE, CPU, FROM_CONTAINERS, FROM_LIMIT, MEMORY, SIDES, Side, is_container_resource
from reslint.kube.totals import aggregate
from reslint.lazy import LazyModule
from reslint.model.admitted import AdmittedWorkload
from reslint.phrases import amount, amount_of, decimal, field_name, listing, noun, shown

if TYPE_CHECKING:
    from reslint.checks import stray_values
else:
    stray_values = LazyModule("reslint.checks.stray_values")

_WITHOUT_REQUEST = {
    CPU: "it gets almost no CPU when the node is busy",
    MEMORY: "it is among the first to be evicted when the node runs short",
}


def own_running(admitted: AdmittedWorkload) -> Iterator[Container]:
    """App containers and sidecars, without injected ones."""
    return (container for container in admitted.pod.running() if not container.injected_by)


def is_left_unset(admitted: AdmittedWorkload, container: Container, side: Side, resource: str) -> bool:
    """Whether the value is absent after defaults and at pod level, and no other problem explains that."""
    if container.resources.states(side, resource) or container.operator_sizing:
        return False
    if any(
        likely_resource(name) == resource for name in container.resources.side(side) if not is_container_resource(name)
    ):
        return False
    for pod in (admitted.pod, admitted.workload.pod):
        value = pod.pod_level().side(side).get(resource)
        if (value and value.origin != FROM_CONTAINERS) or f"{side}.{resource}" in pod.pod_level().unknown:
            return False
    # A LimitRange may supply it, although it was not applied here because it is invalid or has alternatives.
    return not no_rival_default(admitted) and not has_refused_limit_range(admitted)


def has_refused_limit_range(admitted: AdmittedWorkload) -> bool:
    """Whether its namespace has an invalid LimitRange. Once mended, that may fill in what the pod leaves out."""
    return any(match.refused and isinstance(match.object, LimitRange) for match in admitted.scope.matches)


def no_rival_default(admitted: AdmittedWorkload) -> tuple[str, ...]:
    """What a finding on an absent value assumes of the LimitRanges that have alternatives."""
    return tuple(f"{one} supplies no default" for one in admitted.scope.undecided if one.record is LimitRange)


def lacks_limit(admitted: AdmittedWorkload, container: Container, resource: str) -> bool:
    """Whether the limit is left unset, or is zero, which limits nothing."""
    limit = container.resources.limits.get(resource)
    if limit:
        return not limit.quantity and not admitted.pod.pod_level().states("limits", resource)
    return is_left_unset(admitted, container, "limits", resource)


def is_set_by_vpa(admitted: AdmittedWorkload, container: Container, resource: str) -> bool:
    """A VerticalPodAutoscaler writes this request into each new pod."""
    return any(resource in vertical.controls(container.name) for vertical in admitted.scope.all(VerticalAutoscaler))


def how_to_set(container: Container, fields: list[str]) -> str:
    if container.injected_by:
        annotations = INJECTORS_BY_NAME[container.injected_by].annotations
        names = listing(annotations.get(field, field) for field in fields)
        return f"set the pod annotation{'s' if fields[1:] else ''} {names}"
    if container.operator_sizing and container.operator_sizing.remedy:
        return f"set {container.operator_sizing.remedy}"
    return f"set {listing(f'resources.{field}' for field in fields)}"


def missing_requests(admitted: AdmittedWorkload) -> Iterator[Finding]:
    for container in own_running(admitted):
        unset = (resource for resource in COMPUTE if is_left_unset(admitted, container, "requests", resource))
        missing = [resource for resource in unset if not is_set_by_vpa(admitted, container, resource)]
        if not missing:
            continue
        if admitted.qos == "BestEffort" and not admitted.is_unknown and missing == list(COMPUTE):
            outcome = "the pod is BestEffort: last in line for CPU, and first to be evicted"
        else:
            outcome = listing(_WITHOUT_REQUEST[resource] for resource in missing)
        fields = [f"requests.{resource}" for resource in missing]
        message = f"no {listing(map(noun, missing), 'or')} request is set, so {outcome}"
        stray = stray_values.stray_advice(admitted, container) if admitted.source.render else None
        advice = stray.help if stray else f"{how_to_set(container, fields)} to what it typically uses"
        related = stray.related if stray else ()
        yield Finding(message, container.span, advice, container.name, tuple(fields), related, absent=True)
    yield from _overruled_by_pod_level(admitted)


def _overruled_by_pod_level(admitted: AdmittedWorkload) -> Iterator[Finding]:
    """An empty `resources` in the pod's spec still decides the class alone."""
    block = admitted.pod.resources
    if block is None or not block.span or admitted.is_unknown or admitted.qos != "BestEffort":
        return
    if qos_class(admitted.pod._replace(resources=None)) != "BestEffort" and not _aims_at_guaranteed(admitted):
        message = "the pod-level block sets no request and alone decides the class, so the pod is BestEffort"
        yield Finding(message, block.span, "remove the block: the containers' values then count", fields=("resources",))


def missing_memory_limit(admitted: AdmittedWorkload) -> Iterator[Finding]:
    for container in own_running(admitted):
        limit = container.resources.limits.get(MEMORY)
        has_requests = container.resources.requests.keys() & COMPUTE or admitted.pod.pod_level().requests
        if not has_requests or not lacks_limit(admitted, container, MEMORY):
            continue
        problem = "a memory limit of 0 is no limit" if limit else "no memory limit is set"
        yield Finding(
            f"{problem}, so a leak here can take the node's memory from other pods",
            place_of(admitted, container.name, limit),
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


def shortfalls(found: list[Obstacle]) -> str:
    if all(not obstacle.resources.amount("limits", obstacle.resource) for obstacle in found):
        return f"no {listing((noun(obstacle.resource) for obstacle in found), 'or')} limit"
    return ", and ".join(map(shortfall, found))


def title(container: Container | None) -> str:
    if container is None:
        return "the pod-level block"
    return f"{ {'app': 'container', 'init': 'init container', 'sidecar': 'sidecar'}[container.role] } {container.name}"


def _aims_at_guaranteed(admitted: AdmittedWorkload) -> bool:
    """Whether every app container has requests equal to its limits, and not merely by a LimitRange's defaults."""
    apps = [c.resources for c in own_running(admitted) if c.role == "app" and not c.operator_sizing]
    has_shape = all(is_guaranteed_shape(app, resource) for app in apps for resource in COMPUTE)
    return has_shape and any(all(is_own(app.limits[resource]) for resource in COMPUTE) for app in apps)


def guaranteed_qos_lost(admitted: AdmittedWorkload) -> Iterator[Finding]:
    if not _aims_at_guaranteed(admitted) or admitted.is_unknown:
        return
    for container, group in groupby(obstacles(admitted.pod), key=lambda obstacle: obstacle.container):
        if container and container.operator_sizing:
            continue
        found = list(group)
        resources, name = found[0].resources, container.name if container else None
        unequal = [resources.requests.get(o.resource) for o in found if resources.amount("limits", o.resource)]
        fields = [f"{side}.{obstacle.resource}" for obstacle in found for side in ("requests", "limits")]
        if container is None:
            advice = "remove the block, or give it equal CPU and memory requests and limits"
        elif container.injected_by:
            every_field = [f"{side}.{resource}" for side in SIDES for resource in COMPUTE]
            advice = f"{how_to_set(container, every_field)}, with requests equal to limits"
        else:
            advice = "give it CPU and memory limits, and requests equal to them"
        yield Finding(
            f"the app containers are shaped for Guaranteed, but {title(container)} has "
            f"{shortfalls(found)}, so the pod is {admitted.qos}",
            span := place_of(admitted, name, *unequal),
            advice,
            name,
            tuple(fields),
            absent=container is not None and span == container.span,
        )


def init_container_dominates(
    admitted: AdmittedWorkload, *, ratio: float, min_millicores: float, min_mebibytes: float
) -> Iterator[Finding]:
    pod = admitted.pod
    if pod.containers[0].role == "app":
        return
    least = {CPU: Quantity.of_milli(int(min_millicores)), MEMORY: Quantity.of(int(min_mebibytes * MIB))}
    for resource in COMPUTE:
        total, running, peak = aggregate(pod.containers, "requests", resource)
        if (
            not peak
            or peak.operator_sizing
            or running.nanos <= 0
            or pod.is_unknown(resource)
            or resource in pod.pod_level().requests
        ):
            continue
        if total.nanos * 100 >= running.nanos * round(ratio * 100) and total - running >= least[resource]:
            request, field = peak.resources.requests.get(resource), f"requests.{resource}"
            is_written = is_own(request) and request is not None and request.origin != FROM_LIMIT
            advice = f"{'lower its' if is_written else 'give it a lower'} {field_name(field)}: it can still use more"
            if admitted.qos == "Guaranteed":
                advice = f"lower its {noun(resource)} request and limit together, which keeps the pod Guaranteed"
            yield Finding(
                f"init container {peak.name} makes the pod reserve {amount_of(resource, total)} for life, "
                f"{decimal(total.nanos, running.nanos, 1)} times the {amount(resource, running)} that it runs with",
                place_of(admitted, peak.name, request),
                advice,
                peak.name,
                (field,),
                (Related("with no request written, it gets this", request.span),)
                if request and request.span and request.origin.startswith("LimitRange/")
                else (),
            )
