"""What the runtimes of a workload ask for: read once for all rules, and only where there is a sign of one."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from reslint.kube.pod import Container
from reslint.model.admitted import AdmittedWorkload

if TYPE_CHECKING:
    from reslint.runtimes.records import Fact, Held

# Every setting that reslint.runtimes reads has one of these in it or beside it.
_SIGN = re.compile(
    r"-X[mXs]|java|JAVA|JVM|_OPTS|GOM|old[-_]space|NODE_OPTIONS|DOTNET_|COMPlus_"
    r"|redis|valkey|maxmemory|io-threads|memcached|gunicorn|GUNICORN|WEB_CONCURRENCY"
)


@lru_cache(maxsize=16)
def runtime_facts(admitted: AdmittedWorkload) -> list[tuple[Container, list["Fact"]]]:
    config_maps = admitted.config_maps
    shared = any(_SIGN.search(key + text.value) for found in config_maps.values() for key, text in found.data.items())
    containers = [container for container in admitted.pod.containers if shared or _has_sign(container)]
    if not containers:
        return []
    from reslint.runtimes.read import read_runtimes

    return [(container, read_runtimes(admitted.pod, container, config_maps)) for container in containers]


def held_from_start(admitted: AdmittedWorkload, container: Container) -> "Held | None":
    """The memory that the container's process uses however little work it has, where its settings say so."""
    facts = [fact for owner, found in runtime_facts(admitted) if owner.name == container.name for fact in found]
    if not facts:
        return None
    from reslint.runtimes.records import Held

    return max((fact for fact in facts if isinstance(fact, Held)), key=lambda held: held.bytes, default=None)


def _has_sign(container: Container) -> bool:
    if not (container.env or container.args or container.command or container.env_from):
        return False
    texts = [container.image, *(text.value for text in container.command + container.args)]
    texts += (variable.name + (variable.value.value if variable.value else "") for variable in container.env)
    return any(source.prefix for source in container.env_from) or _SIGN.search(" ".join(texts)) is not None
