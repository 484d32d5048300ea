"""What is known of the cluster that an environment runs on."""

from typing import NamedTuple

from reslint.settings import DEFAULT_VERSION, CgroupOptions, KubernetesVersion, NodeSpec, Settings


class ClusterProfile(NamedTuple):
    version: KubernetesVersion = DEFAULT_VERSION
    pools: tuple[NodeSpec, ...] = ()
    # How many nodes a DaemonSet runs on, if that is known.
    node_count: int | None = None
    cgroup: CgroupOptions = CgroupOptions()


def profile_of(settings: Settings, environment: str | None) -> ClusterProfile:
    """The profile of the environment with this name, or of everything that is in no environment."""
    configured = next((found for found in settings.environments if found.name == environment), None)
    own_pools = tuple(pool for pool in settings.nodes if configured and any(map(pool.is_called, configured.pools)))
    return ClusterProfile(
        settings.version_of(environment), own_pools or settings.nodes, settings.node_count, settings.cgroup
    )
