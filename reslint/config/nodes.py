"""Pools and versions, as a flag or the config gives them."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from reslint.lazy import LazyModule
from reslint.manifest.constraints import read_taint
from reslint.manifest.nodes import Mapping
from reslint.pools.described import Description, described_pool, parse_description, with_counts_and_price
from reslint.pools.instance_types import instance_type, instance_types
from reslint.settings import KubernetesVersion, NodeSpec, UsageError
from reslint.suggestions import nearest
from reslint.workspace.user_files import is_user_file, read_user_file

if TYPE_CHECKING:
    from reslint.pools import node_objects
else:
    node_objects = LazyModule("reslint.pools.node_objects")


def parse_version(text: str) -> KubernetesVersion:
    version = re.fullmatch(r"v?1\.([0-9]{1,3})(?:\.[0-9]+\S*)?", text.strip())
    if not version:
        raise UsageError(f"`{text}` is not a Kubernetes version; write one such as 1.34")
    return 1, int(version[1])


def resolve_nodes(descriptions: Sequence[str], configured: Sequence[NodeSpec]) -> tuple[NodeSpec, ...]:
    """The pools of `--node`."""
    pools: list[NodeSpec] = []
    for description in dict.fromkeys(descriptions):
        where = f"--node {description}"
        if named := [pool for pool in configured if pool.is_called(description)]:
            pools += named
        elif is_user_file(description):
            pools += node_objects.pools_in(read_user_file(description), description)
        elif "=" in description or instance_type(description):
            pools.append(described_pool(description, parse_description(description, where), where))
        else:
            known = [pool.name for pool in configured] + [one.name for one in instance_types().values()]
            raise UsageError(
                f"{where}: this is no file, no node of the config, no instance type, and not of the form "
                f"cpu=4,memory=16Gi{nearest(description, known)}"
            )
    # An instance type is a shorter name than the whole description, where it tells the pools apart.
    types = Counter(pool.instance_type for pool in pools)
    return tuple(
        pool._replace(name=pool.instance_type)
        if pool.instance_type and types[pool.instance_type] == 1 and "=" in pool.name
        else pool
        for pool in pools
    )


def configured_pool(name: str, node: Mapping, where: str) -> NodeSpec:
    """An entry of the config's `nodes` that describes its pool."""
    fields = _texts(node)
    count = fields.pop("zones", None)
    zones = (count,) if count else tuple(zone.value for zone in node.texts("zones"))
    taints = (
        *(text.value for text in node.texts("taints")),
        *(str(read_taint(one)) for one in node.mappings("taints")),
    )
    labels = node.mapping("labels").string_entries()
    return described_pool(name, Description(fields, labels, _texts(node.mapping("resources")), zones, taints), where)


def configured_file(name: str, node: Mapping, path: str, where: str) -> list[NodeSpec]:
    """An entry that names a file of Node objects. Its counts and its price hold for each pool of the file."""
    pools = [
        with_counts_and_price(pool, _texts(node), where) for pool in node_objects.pools_in(read_user_file(path), path)
    ]
    is_one = len({pool.name for pool in pools}) == 1
    return [pool._replace(name=name) if is_one else pool._replace(listed_under=name) for pool in pools]


def _texts(node: Mapping) -> dict[str, str]:
    return {key: text.value for key, text in node.entries().items() if node.get(key)}
