"""Rules on what else reads a limit: memory-backed volumes and the downward API."""

from collections.abc import Iterator

from reslint.checks.requests import is_left_unset
from reslint.checks.wording import amount, noun, size
from reslint.finding import Finding, Related
from reslint.kube.cgroup import pod_cgroup
from reslint.kube.pod import Container, ResourceFieldRef
from reslint.kube.resources import COMPUTE, MEMORY
from reslint.sources.applied import Applied


def memory_volume_exceeds_limit(applied: Applied) -> Iterator[Finding]:
    pod = applied.pod
    for volume in pod.volumes:
        wanted = volume.size_limit
        if not wanted or not wanted.span or applied.is_refused or pod.is_unknown(MEMORY):
            continue
        most = pod_cgroup(pod).memory
        if most and wanted.quantity.value > most:
            limits = (
                resources.limits.get(MEMORY) for resources in (pod.pod_level(), *(c.resources for c in pod.running()))
            )
            yield Finding(
                f"volume {volume.name} is kept in memory and may grow to {amount(MEMORY, wanted.quantity)}, but the pod "
                f"may use {size(most)} in all, so filling it ends in an OOM kill",
                wanted.span,
                "lower sizeLimit, or raise the memory limit to hold the files and the process together",
                fields=(f"volumes.{volume.name}", "limits.memory"),
                related=tuple(
                    Related("the memory limit", limit.span, True) for limit in limits if limit and limit.span
                ),
                label="the volume's size",
            )


def _references(applied: Applied) -> Iterator[tuple[str, Container | None, ResourceFieldRef]]:
    for container in applied.pod.containers:
        for variable in container.env:
            if variable.resource_field:
                yield variable.name, container, variable.resource_field
    for volume in applied.pod.volumes:
        yield from ((f"volume {volume.name}", None, reference) for reference in volume.resource_fields)


def downward_limit_unset(applied: Applied) -> Iterator[Finding]:
    for reader, own, reference in _references(applied):
        side, _, resource = reference.resource.value.partition(".")
        container = applied.pod.container(reference.container) if reference.container else own
        if (
            side == "limits"
            and resource in COMPUTE
            and container
            and is_left_unset(applied, container, "limits", resource)
        ):
            yield Finding(
                f"{reader} reads limits.{resource}, which {container.name} does not set, so it gets the node's "
                f"allocatable {noun(resource)}",
                reference.resource.span,
                f"set the limit, or read requests.{resource}",
                container.name,
                (f"env.{reader}",),
            )
