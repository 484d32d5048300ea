"""The objects with which a repository asks for nodes: Karpenter's NodePool and eksctl's ClusterConfig."""

from collections.abc import Mapping
from typing import NamedTuple

from reslint.kube.labels import Requirement
from reslint.kube.objects import Meta
from reslint.settings import Taint


class PoolRequest(NamedTuple):
    name: str
    platform: str
    # What a node's labels have to meet. They choose the instance types and the zones.
    requirements: tuple[Requirement, ...] = ()
    labels: Mapping[str, str] = {}
    taints: tuple[Taint, ...] = ()
    min_count: int = 0
    max_count: int | None = None
    # In millicores, for the whole pool.
    max_cpu: int | None = None
    max_pods: int | None = None
    # Karpenter's node class, which may set max-pods.
    node_class: str = ""


class NodePools(NamedTuple):
    """A NodePool asks for one pool, and a ClusterConfig for one for each node group. A node class asks for none."""

    meta: Meta
    requests: tuple[PoolRequest, ...] = ()
    # Of a node class.
    max_pods: int | None = None
