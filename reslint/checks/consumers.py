"""Rules on what else reads a limit: memory-backed volumes and the downward API."""

from collections.abc import Iterator

from reslint.checks.requests import lacks_limit, title
from reslint.checks.rule import IsReported
from reslint.checks.suffixes import follows_from_wrong_unit
from reslint.finding import Finding, Related
from reslint.kube.cgroup import pod_cgroup
from reslint.kube.downward import effective_limit
from reslint.kube.pod import Container, Pod, ResourceFieldRef, Volume
from reslint.kube.resources import COMPUTE, MEMORY, Value
from reslint.model.admitted import AdmittedWorkload
from reslint.phrases import listing, noun, shown, size


def _room_for_files(pod: Pod, volume: Volume) -> tuple[int, list[Value], str] | None:
    """The most that can be written to the volume, the limits that make it so, and who is bound by them."""
    bounds = []
    if most := pod_cgroup(pod).memory:
        own = pod.pod_level().limits.get(MEMORY)
        limits = [own] if own else [container.resources.limits.get(MEMORY) for container in pod.running()]
        bounds.append((most, list(filter(None, limits)), "the pod"))
    # A file is charged to the container that writes it.
    writers = [c for c in pod.containers if any(mount.volume == volume.name for mount in c.mounts)]
    limited = [limit for container in writers if (limit := effective_limit(pod, container, MEMORY))]
    if writers and len(limited) == len(writers):
        who = listing(map(title, writers))
        bounds.append((sum(limit.quantity.value for limit in limited), limited, who))
    return min(bounds, key=lambda bound: bound[0], default=None)


def memory_volume_exceeds_limit(admitted: AdmittedWorkload, *, is_reported: IsReported) -> Iterator[Finding]:
    for volume in admitted.pod.volumes:
        wanted = volume.size_limit
        if (
            not volume.in_memory
            or not wanted
            or not wanted.span
            or admitted.is_refused
            or admitted.pod.is_unknown(MEMORY)
        ):
            continue
        most, limits, who = _room_for_files(admitted.pod, volume) or (0, [], "")
        if most and wanted.quantity.value > most and not follows_from_wrong_unit(is_reported, MEMORY, *limits):
            yield Finding(
                f"volume {volume.name} is kept in memory and has a sizeLimit of {shown(MEMORY, wanted)}, but {who} "
                f"may use {size(most)} in all, so filling it ends in an OOM kill",
                wanted.span,
                "lower sizeLimit, or raise the memory limit to hold the files and the process together",
                fields=(f"volumes.{volume.name}", "limits.memory"),
                related=tuple(Related("the memory limit", limit.span, True) for limit in limits if limit.span),
                label="the volume's size",
            )


def _references(admitted: AdmittedWorkload) -> Iterator[tuple[str, Container | None, ResourceFieldRef]]:
    for container in admitted.pod.containers:
        for variable in container.env:
            if variable.resource_field:
                yield variable.name, container, variable.resource_field
    for volume in admitted.pod.volumes:
        yield from ((f"volume {volume.name}", None, reference) for reference in volume.resource_fields)


def downward_limit_unset(admitted: AdmittedWorkload) -> Iterator[Finding]:
    for reader, own, reference in _references(admitted):
        side, _, resource = reference.resource.value.partition(".")
        container = admitted.pod.container(reference.container) if reference.container else own
        if side == "limits" and resource in COMPUTE and container and lacks_limit(admitted, container, resource):
            yield Finding(
                f"{reader} reads limits.{resource}, and {title(container)} has no {noun(resource)} limit, "
                f"so it gets the node's allocatable {noun(resource)}",
                reference.resource.span,
                f"set the limit, or read requests.{resource}",
                container.name,
                (f"env.{reader}", f"limits.{resource}"),
            )
