"""Opt-in rules: choices on which reasonable teams differ."""

from collections.abc import Iterator

from reslint.checks.requests import lacks_limit, own_running, shortfalls, title
from reslint.checks.wording import is_own, place_of, source_of
from reslint.finding import Finding
from reslint.kube.cgroup import cpu_quota
from reslint.kube.pod import Container
from reslint.kube.qos import obstacles
from reslint.kube.resources import COMPUTE, CPU, MEMORY, Resources, Value
from reslint.model.admitted import AdmittedWorkload
from reslint.phrases import decimal, listing, noun, shown


def _blocks(admitted: AdmittedWorkload) -> Iterator[tuple[str | None, Resources]]:
    yield from ((container.name, container.resources) for container in own_running(admitted))
    if admitted.pod.resources:
        yield None, admitted.pod.resources


def _on_limit(
    admitted: AdmittedWorkload, name: str | None, resource: str, limit: Value, message: str, advice: str
) -> Finding:
    field = f"limits.{resource}"
    related = () if is_own(limit) else source_of(field, limit)
    return Finding(message, place_of(admitted, name, limit), advice, name, (field,), related)


def cpu_limit_set(admitted: AdmittedWorkload) -> Iterator[Finding]:
    period = admitted.profile.cgroup.period
    for name, resources in _blocks(admitted):
        limit = resources.limits.get(CPU)
        if limit and (quota := cpu_quota(limit.quantity.milli, period)):
            message = (
                f"the CPU limit of {shown(CPU, limit)} allows {decimal(quota, 1000)} ms of CPU time in every "
                f"{decimal(period, 1000)} ms, even when the node is idle"
            )
            yield _on_limit(admitted, name, CPU, limit, message, "remove the limit, and keep a request")


def missing_cpu_limit(admitted: AdmittedWorkload) -> Iterator[Finding]:
    for container in own_running(admitted):
        if lacks_limit(admitted, container, CPU):
            limit = container.resources.limits.get(CPU)
            problem = "a CPU limit of 0 is no limit" if limit else "no CPU limit is set"
            message = f"{problem}, so its speed depends on what else runs on the node"
            span, advice = place_of(admitted, container.name, limit), "set resources.limits.cpu"
            yield Finding(message, span, advice, container.name, ("limits.cpu",), absent=limit is None)


def _pairs(admitted: AdmittedWorkload) -> Iterator[tuple[str | None, str, Value, Value]]:
    for name, resources in _blocks(admitted):
        for resource in COMPUTE:
            request, limit = resources.requests.get(resource), resources.limits.get(resource)
            if request and limit and 0 < request.quantity.nanos < limit.quantity.nanos:
                yield name, resource, request, limit


def memory_limit_above_request(admitted: AdmittedWorkload) -> Iterator[Finding]:
    for name, resource, request, limit in _pairs(admitted):
        if resource == MEMORY:
            message = (
                f"memory limit {shown(MEMORY, limit)} is above the request of {shown(MEMORY, request)}, "
                "and a pod that uses more than its request is evicted first"
            )
            yield _on_limit(admitted, name, MEMORY, limit, message, "make the request equal to the limit")


def high_overcommit(admitted: AdmittedWorkload, *, cpu_ratio: float, memory_ratio: float) -> Iterator[Finding]:
    for name, resource, request, limit in _pairs(admitted):
        allowed = cpu_ratio if resource == CPU else memory_ratio
        if limit.quantity.nanos * 100 > request.quantity.nanos * round(allowed * 100):
            times = decimal(limit.quantity.nanos, request.quantity.nanos, 1)
            message = (
                f"{noun(resource)} limit {shown(resource, limit)} is {times} times the request of "
                f"{shown(resource, request)}, so the node may promise far more than it has"
            )
            advice = f"keep the limit within {allowed:g} times the request"
            yield _on_limit(admitted, name, resource, limit, message, advice)


def not_guaranteed(admitted: AdmittedWorkload) -> Iterator[Finding]:
    found = [] if admitted.is_unknown else obstacles(admitted.pod)
    if not found:
        return
    first: Container | None = found[0].container
    own = [obstacle for obstacle in found if obstacle.container is first]
    others = dict.fromkeys(title(obstacle.container) for obstacle in found[len(own) :])
    message = f"the pod is {admitted.qos}, not Guaranteed: {title(first)} has {shortfalls(own)}"
    name = first.name if first else None
    unequal = [o.resources.requests.get(o.resource) for o in own if o.resources.amount("limits", o.resource)]
    span = place_of(admitted, name, *unequal)
    yield Finding(
        message + (f"; {listing(others)} must change too" if others else ""),
        span,
        "give every container CPU and memory limits, and requests equal to them",
        name,
        tuple(f"requests.{obstacle.resource}" for obstacle in own),
        absent=first is not None and span == first.span,
    )
