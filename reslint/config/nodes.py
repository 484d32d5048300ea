"""Nodes and versions, as a flag or the config gives them."""

import os
import re
from collections.abc import Mapping, Sequence

from reslint.kube.node import PLATFORMS, allocatable
from reslint.kube.quantity import MIB, InvalidQuantity, Quantity, QuantityTooLarge, parse_quantity
from reslint.manifest.documents import split_documents
from reslint.manifest.nodes import Mapping as MappingNode
from reslint.manifest.nodes import Place
from reslint.manifest.parse import ParseError, parse
from reslint.settings import KubernetesVersion, NodeSpec, UsageError
from reslint.sources.user_files import read_user_file
from reslint.suggestions import nearest

KEYS = ("cpu", "memory", "platform", "max-pods", "reserved-cpu", "reserved-memory")


def parse_version(text: str) -> KubernetesVersion:
    version = re.fullmatch(r"v?1\.([0-9]{1,3})(?:\.[0-9]+\S*)?", text.strip())
    if not version:
        raise UsageError(f"`{text}` is not a Kubernetes version; write one such as 1.34")
    return 1, int(version[1])


def resolve_nodes(descriptions: Sequence[str], configured: Sequence[NodeSpec]) -> tuple[NodeSpec, ...]:
    nodes: list[NodeSpec] = []
    for description in descriptions:
        if named := [node for node in configured if node.name == description]:
            nodes += named
        elif os.path.isfile(description):
            nodes += nodes_in_file(description)
        elif "=" in description:
            pairs = (part.partition("=") for part in description.split(",") if part.strip())
            fields = {key.strip(): value.strip() for key, _, value in pairs}
            nodes.append(node_of_fields(description, fields, f"--node {description}"))
        else:
            raise UsageError(
                f"--node {description}: this is no file, no node of the config, and not of the form cpu=4,memory=16Gi"
                + nearest(description, (node.name for node in configured))
            )
    return tuple(nodes)


def _quantity(fields: Mapping[str, str], key: str, where: str) -> Quantity:
    if key not in fields:
        raise UsageError(f"{where}: `{key}` is missing")
    try:
        quantity = parse_quantity(fields[key])
    except (InvalidQuantity, QuantityTooLarge):
        raise UsageError(f"{where}: {key} `{fields[key]}` is not a quantity") from None
    if not 0 <= quantity.value < 2**63:
        raise UsageError(f"{where}: {key} `{fields[key]}` is out of range")
    return quantity


def node_of_fields(name: str, fields: Mapping[str, str], where: str) -> NodeSpec:
    for key in fields:
        if key not in KEYS:
            raise UsageError(f"{where}: a node has no `{key}`{nearest(key, KEYS)}")
    platform = fields.get("platform")
    if platform not in (None, *PLATFORMS):
        raise UsageError(f"{where}: the platform must be one of {', '.join(PLATFORMS)}")
    node = NodeSpec(
        name,
        _quantity(fields, "cpu", where).milli,
        _quantity(fields, "memory", where).value,
        platform,
        _quantity(fields, "max-pods", where).value if "max-pods" in fields else None,
        _quantity(fields, "reserved-cpu", where).milli if "reserved-cpu" in fields else None,
        _quantity(fields, "reserved-memory", where).value if "reserved-memory" in fields else None,
    )
    if node.memory < MIB:
        raise UsageError(f"{where}: memory `{fields['memory']}` is in bytes; write a unit, as in 16Gi")
    room = allocatable(node)
    if not room.cpu or not room.memory:
        raise UsageError(f"{where}: what is reserved leaves no {'memory' if room.cpu else 'CPU'} for pods")
    return node


def nodes_in_file(path: str) -> list[NodeSpec]:
    """What `kubectl get node -o yaml` or `-o json` prints: one Node, or a list."""
    nodes = []
    for document in split_documents(read_user_file(path)):
        try:
            root = parse(document.text, Place(path, document.line)).root
        except ParseError as error:
            raise UsageError(f"{path}:{error.span.line}: {error.problem}") from None
        if isinstance(root, MappingNode):
            is_list = root.text("kind") == "NodeList"
            nodes += [
                _node(item) for item in root.mappings("items") or [root] if is_list or item.text("kind") == "Node"
            ]
    if not nodes:
        raise UsageError(f"{path}: this file holds no Node")
    return nodes


def _node(item: MappingNode) -> NodeSpec:
    where = f"{item.span.path}:{item.span.line}"
    capacity, room, labels = (
        {key: text.value for key, text in item.mapping(*path).entries().items()}
        for path in (("status", "capacity"), ("status", "allocatable"), ("metadata", "labels"))
    )
    room = room or capacity
    return NodeSpec(
        item.mapping("metadata").text("name"),
        _quantity(capacity, "cpu", f"{where}: status.capacity").milli,
        _quantity(capacity, "memory", f"{where}: status.capacity").value,
        max_pods=_quantity(room, "pods", where).value if "pods" in room else None,
        allocatable_cpu=_quantity(room, "cpu", f"{where}: status.allocatable").milli,
        allocatable_memory=_quantity(room, "memory", f"{where}: status.allocatable").value,
        labels=labels,
    )
