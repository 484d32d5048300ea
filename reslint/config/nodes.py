"""Nodes and versions, as a flag or the config gives them."""

import re
from collections.abc import Mapping, Sequence

from reslint.kube.node import PLATFORMS, allocatable, guesses_max_pods
from reslint.kube.quantity import MIB, InvalidQuantity, Quantity, QuantityTooLarge, parse_quantity
from reslint.manifest.documents import split_documents
from reslint.manifest.nodes import Mapping as MappingNode
from reslint.manifest.nodes import Place
from reslint.manifest.parse import ParseError, parse
from reslint.settings import KubernetesVersion, NodeSpec, UsageError
from reslint.suggestions import nearest
from reslint.workspace.user_files import is_user_file, read_user_file

KEYS = ("cpu", "memory", "platform", "max-pods", "reserved-cpu", "reserved-memory")
_LABEL = "label."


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
        elif is_user_file(description):
            nodes += nodes_in_file(description)
        elif "=" in description:
            nodes.append(_described(description))
        else:
            raise UsageError(
                f"--node {description}: this is no file, no node of the config, and not of the form cpu=4,memory=16Gi"
                + nearest(description, (node.name for node in configured))
            )
    return tuple(nodes)


def _described(description: str) -> NodeSpec:
    where = f"--node {description}"
    fields: dict[str, str] = {}
    for part in filter(str.strip, description.split(",")):
        key, equals, value = (word.strip() for word in part.partition("="))
        if not equals or not key.removeprefix(_LABEL):
            raise UsageError(f"{where}: `{part.strip()}` is not of the form KEY=VALUE")
        if key in fields:
            raise UsageError(f"{where}: `{key}` is given twice")
        fields[key] = value
    labels = {key.removeprefix(_LABEL): fields.pop(key) for key in list(fields) if key.startswith(_LABEL)}
    return node_of_fields(description, fields, where)._replace(labels=labels)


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


def _count(fields: Mapping[str, str], key: str, where: str) -> int:
    quantity = _quantity(fields, key, where)
    if not quantity or not quantity.is_whole:
        raise UsageError(f"{where}: {key} `{fields[key]}` must be a whole number above zero")
    return quantity.value


def _millicores(fields: Mapping[str, str], key: str, where: str) -> int:
    quantity = _quantity(fields, key, where)
    if quantity.format == "BinarySI" or quantity.value >= 10**6:
        raise UsageError(f"{where}: {key} `{fields[key]}` reads as memory; write cores or millicores, as in 4 or 80m")
    return quantity.milli


def _bytes(fields: Mapping[str, str], key: str, where: str) -> int:
    quantity = _quantity(fields, key, where)
    if 0 < quantity.value < MIB:
        raise UsageError(f"{where}: {key} `{fields[key]}` is under 1Mi; write a unit, as in 512Mi or 16Gi")
    return quantity.value


def node_of_fields(name: str, fields: Mapping[str, str], where: str) -> NodeSpec:
    for key in fields:
        if key not in KEYS:
            raise UsageError(f"{where}: a node has no `{key}`{nearest(key, KEYS)}")
    platform = fields.get("platform")
    if platform not in (None, *PLATFORMS):
        raise UsageError(f"{where}: the platform must be one of {', '.join(PLATFORMS)}")
    node = NodeSpec(
        name,
        _millicores(fields, "cpu", where),
        _bytes(fields, "memory", where),
        platform,
        _count(fields, "max-pods", where) if "max-pods" in fields else None,
        _millicores(fields, "reserved-cpu", where) if "reserved-cpu" in fields else None,
        _bytes(fields, "reserved-memory", where) if "reserved-memory" in fields else None,
    )
    return _with_room(node, where)


def _with_room(node: NodeSpec, where: str) -> NodeSpec:
    room = allocatable(node)
    if room.reserved_cpu < 0 or room.eviction_threshold < 0:
        raise UsageError(f"{where}: more is allocatable than the node has")
    if not room.cpu or not room.memory:
        hint = "; give its max-pods, which sets how much is reserved" if room.cpu and guesses_max_pods(node) else ""
        raise UsageError(f"{where}: this leaves no {'memory' if room.cpu else 'CPU'} for pods{hint}")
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
    node = NodeSpec(
        item.mapping("metadata").text("name") or where,
        _quantity(capacity, "cpu", f"{where}: status.capacity").milli,
        _quantity(capacity, "memory", f"{where}: status.capacity").value,
        max_pods=_count(room, "pods", where) if "pods" in room else None,
        allocatable_cpu=_quantity(room, "cpu", f"{where}: status.allocatable").milli,
        allocatable_memory=_quantity(room, "memory", f"{where}: status.allocatable").value,
        labels=labels,
    )
    return _with_room(node, where)
