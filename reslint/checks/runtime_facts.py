"""What the runtimes of a workload ask for: read once for all rules, and only where there is a sign of one."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from reslint.checks.quantities import may_get_a_unit
from reslint.kube.downward import effective_limit
from reslint.kube.objects import ConfigMap
from reslint.kube.pod import Container, Pod
from reslint.kube.resources import Value
from reslint.manifest.records import Manifest
from reslint.model.admitted import AdmittedWorkload
from reslint.runtimes.signs import has_sign, is_telling_image

if TYPE_CHECKING:
    from reslint.runtimes.records import Fact, Held


class ContainerFacts(NamedTuple):
    pod: Pod
    container: Container
    facts: list["Fact"]
    # What has to be true for the settings and the limits to meet in one container.
    assumes: tuple[str, ...] = ()

    def limit(self, resource: str) -> Value | None:
        """The one that the container's cgroup gets. A limit of zero is none."""
        limit = effective_limit(self.pod, self.container, resource)
        return limit if limit and limit.quantity.nanos > 0 else None


@lru_cache(maxsize=16)
def runtime_facts(admitted: AdmittedWorkload) -> list[ContainerFacts]:
    config_maps = admitted.config_maps
    shared = any(has_sign(key + text.value) for found in config_maps.values() for key, text in found.data.items())
    containers = (container for container in admitted.pod.containers if shared or _has_sign(container))
    return [_read(admitted.pod, container, config_maps) for container in containers]


def fragment_facts(manifest: Manifest) -> Iterator[ContainerFacts]:
    """For the `resources` blocks outside any workload: in values, in patches and in other custom resources."""
    for block in manifest.blocks:
        container = block.configured
        if container is None or any(workload.is_made_by_operator for workload in manifest.workloads):
            continue
        if any(written.field == "limits.memory" and may_get_a_unit(block, written) for written in block.quantities):
            continue
        is_container = block.reader == "patch" and block.container and not container.passed
        assumes: tuple[str, ...] = () if is_container else ("this setting is for the container with these resources",)
        assumes += ("this block reaches a pod",) if block.is_loose else ()
        yield _read(Pod((container,)), container, {})._replace(assumes=assumes)


def held_from_start(admitted: AdmittedWorkload, container: Container) -> "Held | None":
    """The memory that the container's process uses however little work it has, where its settings say so."""
    facts = [fact for one in runtime_facts(admitted) if one.container.name == container.name for fact in one.facts]
    if not facts:
        return None
    from reslint.runtimes.records import Held

    return max((fact for fact in facts if isinstance(fact, Held)), key=lambda held: held.bytes, default=None)


def _read(pod: Pod, container: Container, config_maps: Mapping[str, ConfigMap]) -> ContainerFacts:
    from reslint.runtimes.read import read_runtimes

    return ContainerFacts(pod, container, read_runtimes(pod, container, config_maps))


def _has_sign(container: Container) -> bool:
    if container.passed or is_telling_image(container.image) or any(source.prefix for source in container.env_from):
        return True
    if not (container.env or container.args or container.command or container.env_from):
        return False
    texts = [container.image, *(text.value for text in container.command + container.args)]
    texts += (variable.name + (variable.value.value if variable.value else "") for variable in container.env)
    return has_sign(" ".join(texts))
