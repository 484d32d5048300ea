"""The API server's own defaults for a Pod. Templates get none of them."""

from reslint.kube.pod import Container, Pod
from reslint.kube.resources import (
    COMPUTE,
    FROM_CONTAINERS,
    FROM_LIMIT,
    Resources,
    Value,
    is_hugepages,
    is_pod_level_resource,
)
from reslint.kube.totals import aggregates


def with_defaults(pod: Pod) -> Pod:
    containers = tuple(map(_container_defaults, pod.containers))
    if pod.resources is None:
        return pod._replace(containers=containers)
    return pod._replace(containers=containers, resources=_pod_level_defaults(pod.resources, containers))


def _copy_limits(resources: Resources) -> Resources:
    copies = {
        name: limit._replace(origin=FROM_LIMIT)
        for name, limit in resources.limits.items()
        if not resources.states("requests", name)
    }
    if not copies and not resources.unknown:
        return resources
    unknown = {
        f"requests.{name}"
        for side, _, name in (field.partition(".") for field in resources.unknown)
        if side == "limits" and name not in resources.requests
    }
    return resources._replace(requests={**resources.requests, **copies}, unknown=resources.unknown | unknown)


def _container_defaults(container: Container) -> Container:
    resources = _copy_limits(container.resources)
    return container if resources is container.resources else container._replace(resources=resources)


def _pod_level_defaults(resources: Resources, containers: tuple[Container, ...]) -> Resources:
    limits, requests = dict(resources.limits), dict(resources.requests)
    if limits or requests:
        for name, amount in aggregates(containers, "limits").items():
            if is_hugepages(name) and name not in limits and name not in requests:
                limits[name] = Value(amount, origin=FROM_CONTAINERS)
    if not limits and not any(field.startswith("limits.") for field in resources.unknown):
        return resources
    summed = aggregates(containers, "requests")
    unknown = set(resources.unknown)
    for name in COMPUTE:
        if resources.states("requests", name):
            continue
        if any(f"requests.{name}" in container.resources.unknown for container in containers):
            unknown.add(f"requests.{name}")
        elif name in summed:
            requests[name] = Value(summed[name], origin=FROM_CONTAINERS)
    copied = _copy_limits(resources._replace(requests=requests, limits=limits, unknown=frozenset(unknown)))
    return copied._replace(
        requests={
            name: value for name, value in copied.requests.items() if name in requests or is_pod_level_resource(name)
        }
    )
