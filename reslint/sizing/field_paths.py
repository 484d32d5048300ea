"""The way to a field, in a form that also finds it in a patch, where a list has only some of its items."""

from collections.abc import Iterator
from typing import NamedTuple

from reslint.manifest.cursors import Cursor
from reslint.manifest.nodes import Mapping, Node, NodePath, Sequence, descend
from reslint.render.kustomize.patches import as_mapping


class ListItem(NamedTuple):
    """One step into a list, such as that of the containers."""

    # The names of all items up to this one, which is the last. An item that has no name has the empty one.
    names: tuple[str, ...]


FieldPath = tuple[str | ListItem, ...]


def field_path(cursor: Cursor) -> FieldPath:
    """The way to a node from the root of its document."""
    if cursor.parent is None:
        return ()
    step, holder = cursor.path[-1], cursor.parent.node
    if isinstance(step, int) and isinstance(holder, Sequence):
        return (*field_path(cursor.parent), ListItem(tuple(map(_name, holder.items[: step + 1]))))
    return (*field_path(cursor.parent), str(step))


def node_path(path: FieldPath) -> NodePath:
    return tuple(len(step.names) - 1 if isinstance(step, ListItem) else step for step in path)


def item_at(items: Node | None, step: ListItem) -> Node | None:
    """By its name, since a patch lists only some items. One that has no name is found by its position."""
    if isinstance(items, Sequence) and step.names[-1]:
        return next((item for item in items.items if _name(item) == step.names[-1]), None)
    return descend(items, (len(step.names) - 1,))


def sources_of(application: Node) -> Iterator[tuple[FieldPath, Mapping]]:
    """Each source of an Argo CD Application, with the way to it."""
    spec = as_mapping(application).mapping("spec")
    sources = spec.items("sources")
    for count, source in enumerate(sources, 1):
        yield ("spec", "sources", ListItem(tuple(map(_name, sources[:count])))), as_mapping(source)
    if not sources and spec.get("source"):
        yield ("spec", "source"), spec.mapping("source")


def _name(node: Node) -> str:
    return as_mapping(node).text("name")
