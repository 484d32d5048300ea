"""`requests` and `limits` blocks outside complete workloads: in patches, values and custom resources."""

import re
from collections.abc import Iterator

from reslint.kube.resources import COMPUTE, EPHEMERAL_STORAGE, SIDES
from reslint.manifest.documents import Document
from reslint.manifest.encoding import lines_of
from reslint.manifest.nodes import Mapping, Node, NodePath, Place, Scalar, Sequence, children, to_data
from reslint.manifest.parse import ParseError, parse, parse_embedded
from reslint.manifest.passed import configured_container
from reslint.manifest.quantities import read_resources
from reslint.manifest.records import Block, Reader

_CHECKED = (*COMPUTE, EPHEMERAL_STORAGE)
# Under these keys a chart's values begin, in Flux, Argo CD, Kustomize and their like.
_VALUES_KEYS = frozenset({"values", "valuesObject", "valuesInline", "valuesContent", "helmValues"})
_YAML_STRING_KEYS = _VALUES_KEYS | {"patch", "patchesStrategicMerge", "podSpecPatch"}
_CONTAINER_LISTS = frozenset({"containers", "initContainers", "sidecars", "steps"})
_COLLECTION = re.compile(r"\n|: |\A\s*[\[{]")
_RESOURCES_BLOCK = re.compile(r"^( +)resources:.*(?:\n\1 +.*)*", re.M)
_TEMPLATE_COMMENT = re.compile(r"\{\{-?\s*/\*.*?(?:\*/|\Z)", re.S)


def holds_yaml(path: NodePath, node: Node) -> bool:
    """Whether this is a string that a known tool parses as YAML."""
    key = next((step for step in reversed(path) if isinstance(step, str)), "")
    return isinstance(node, Scalar) and key in _YAML_STRING_KEYS and bool(_COLLECTION.search(node.text))


def inner_yaml(string: Scalar, document: Document) -> Node | None:
    """The mapping or the list that a string of this document holds."""
    inner = parse_embedded(string, document.text, document.line)
    if inner is None or isinstance(inner, Scalar):
        return None
    if not inner.span.approximate or string.span.approximate:
        return inner
    # A quoted or folded string mostly reads the same where it stands, and then each node has a place of its own.
    path, line, column, end_line, end_column, _ = string.span
    lines = lines_of(document.text)[line - document.line : end_line - document.line + 1]
    quotes = int(string.style in ("'", '"'))
    lines[-1:] = (last[: end_column - 1 - quotes] for last in lines[-1:])
    lines[:1] = (
        "" if string.style == ">" else " " * (column - 1 + quotes) + first[column - 1 + quotes :] for first in lines[:1]
    )
    try:
        in_place = parse("\n".join(lines), Place(path, line)).root
    except ParseError:
        return inner
    return in_place if in_place and to_data(in_place) == to_data(inner) else inner


def find_blocks(root: Node, document: Document, reader: Reader, skip: set[int] | None = None) -> Iterator[Block]:
    """`skip` holds the ids of nodes that were read already."""
    seen = set(skip or ())
    pending: list[tuple[NodePath, Node, str | None]] = [((), root, None)]
    # The walk goes by id, so what is parsed or made on the way has to stay alive.
    made: list[Node] = []
    # The mapping in which each `resources` block stands, by the block's id.
    holders: dict[int, Mapping] = {}
    while pending:
        path, node, container = pending.pop()
        if isinstance(node, Scalar):
            is_relevant = "cpu" in node.text or "memory" in node.text
            if is_relevant and holds_yaml(path, node) and (inner := inner_yaml(node, document)):
                made.append(inner)
                pending.append((path, inner, container))
            continue
        if id(node) in seen or path == ("status",):
            continue
        seen.add(id(node))
        if isinstance(node, Mapping):
            if operation := _as_merge_patch(node):
                made.append(operation)
                pending.append((path, operation, container))
                continue
            if len(path) > 1 and path[-2] in _CONTAINER_LISTS:
                container = node.text("name") or (path[-1] if isinstance(path[-1], str) else None)
            if "resources" in node.values:
                holders[id(node.values["resources"])] = node
            if block := _block(node, path, container, reader):
                if block.resources and (holder := holders.get(id(node))):
                    block = block._replace(configured=configured_container(holder, container or "", block.resources))
                yield block
        pending += reversed([((*path, step), child, container) for step, child in children(node)])


def literal_blocks(document: Document, path: str) -> Iterator[Block]:
    """The `resources` blocks of a template that have no action in them."""
    comments = [found.span() for found in _TEMPLATE_COMMENT.finditer(document.text)]
    for found in _RESOURCES_BLOCK.finditer(document.text):
        if "{{" not in found[0] and not any(start < found.start() < end for start, end in comments):
            try:
                root = parse(found[0], Place(path, document.line + document.text.count("\n", 0, found.start()))).root
            except ParseError:
                continue
            yield from find_blocks(root, document, "patch") if root else ()


def _as_merge_patch(node: Mapping) -> Mapping | None:
    """A JSON patch operation's value, wrapped in the mappings that its path names."""
    pointer = node.scalar("path")
    if "op" not in node.values or not pointer or not pointer.text.startswith("/"):
        return None
    wrapped = Mapping(node.start, node.place)
    if node.text("op") in ("add", "replace") and "value" in node.values:
        value = node.values["value"]
        for step in reversed(pointer.text.split("/")[1:]):
            wrapped = Mapping(node.start, node.place)
            wrapped.keys[step], wrapped.values[step] = pointer, value
            value = wrapped
    return wrapped


def _block(node: Mapping, path: NodePath, container: str | None, reader: Reader) -> Block | None:
    if not any(name in node.mapping(side).values for side in SIDES for name in _CHECKED):
        return None
    if not _VALUES_KEYS.isdisjoint(path):
        reader = "values"
    if not any("resource" in str(step).lower() for step in path[-2:]):
        reader = "guess"
    resources, written = read_resources(node)

    def is_meant(side: str, name: str) -> bool:
        value = node.mapping(side).values[name]
        # Null deletes or omits. A chart leaves out what is empty or false, and may have a shape of its own.
        if name not in _CHECKED or value.is_null:
            return False
        return reader == "patch" or not (isinstance(value, Mapping | Sequence) or _is_falsy(value))

    kept = tuple(quantity for quantity in written if is_meant(*quantity.field.split(".", 1)))
    fields = {quantity.field for quantity in kept}
    requests, limits = (
        {name: value for name, value in resources.side(side).items() if f"{side}.{name}" in fields} for side in SIDES
    )
    names = ".".join(step for step in path if isinstance(step, str) and not step.isdigit())
    return Block(reader, kept, container, resources._replace(requests=requests, limits=limits), names)


def _is_falsy(node: Node) -> bool:
    return isinstance(node, Scalar) and not node.data
