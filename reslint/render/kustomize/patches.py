"""The patches of a build: which objects each may change, and which one took a container's resources away."""

import re
from collections.abc import Iterator
from functools import cache, cached_property

from reslint.kube.resources import CPU, MEMORY
from reslint.manifest.cursors import Cursor, cursors_below, root_cursors
from reslint.manifest.nodes import EMPTY, Node, NodePath, Scalar, descend
from reslint.manifest.nodes import Mapping as MappingNode
from reslint.render.excerpt import Read
from reslint.render.kustomize.tree import Tree
from reslint.render.renderer import Traced
from reslint.span import RenderedPath


def as_mapping(node: Node) -> MappingNode:
    return node if isinstance(node, MappingNode) else EMPTY


def identity(cursor: Cursor) -> tuple[str, str]:
    root = as_mapping(cursor.node)
    return root.text("kind"), root.mapping("metadata").text("name")


def _fits(aims: list[tuple[str, str]], kind: str, name: str) -> bool:
    """Prefixes and suffixes come after a patch, so its name for the object is a part of the final one."""
    return not aims or any(
        (not its_kind.isalnum() or its_kind == kind) and (its_name in name or not re.fullmatch(r"[\w-]+", its_name))
        for its_kind, its_name in aims
    )


class Patches:
    def __init__(self, tree: Tree, read: Read) -> None:
        self._files = tree.files
        self._excerpts = [option.excerpt for option in tree.options if option.excerpt]
        self._read = read
        # A generated root has no file, and a file that has its name is not meant.
        absent = tree.root if tree.is_generated else None

        def roots(path: str) -> list[Cursor]:
            if path == absent:
                return []
            # Many builds share a file, and the repository parses it once for all of them.
            return root_cursors(read(path), path) if isinstance(path, RenderedPath) else tree.repository.documents(path)

        self.roots = cache(roots)

    @cached_property
    def _targets(self) -> dict[str, list[tuple[str, str]]]:
        """The kind and the name in each `target`, by the name of the patch's file."""
        targets: dict[str, list[tuple[str, str]]] = {}
        for path, role in self._files.items():
            for top in (as_mapping(root.node) for root in (self.roots(path) if role in (None, "plugin") else ())):
                for entry in (top, *top.mappings("patches"), *top.mappings("patchesJson6902")):
                    if entry.get("target"):
                        aim = entry.mapping("target").text("kind"), entry.mapping("target").text("name")
                        targets.setdefault(entry.text("path").rpartition("/")[2], []).append(aim)
        return targets

    def may_change(self, path: str, kind: str, name: str) -> bool:
        """Whether this patch file may apply to the object."""
        return _fits(self._targets.get(path.rpartition("/")[2]) or list(map(identity, self.roots(path))), kind, name)

    @cached_property
    def cursors(self) -> list[tuple[Cursor, int]]:
        """Every node of the patches and the kustomizations, with its strength."""
        tops = [
            (root, strength)
            for strength, (path, role) in enumerate(self._files.items(), 1)
            if role in (None, "patch", "plugin")
            for root in self.roots(path)
        ]
        options = (excerpt.cursor(self._read) for excerpt in self._excerpts)
        tops += ((cursor, len(self._files) + 1) for cursor in options if cursor)
        return [(cursor, strength) for top, strength in tops for cursor in cursors_below(top)]

    def may_apply(self, cursor: Cursor, kind: str, name: str) -> bool:
        """Whether the patch that holds this node may apply to the object."""
        top, string = _top_of(cursor)
        entry = as_mapping(string.parent.node) if string and string.parent else EMPTY
        if entry.get("target"):
            return _fits([(entry.mapping("target").text("kind"), entry.mapping("target").text("name"))], kind, name)
        targets = None if string else self._targets.get(cursor.node.span.path.rpartition("/")[2])
        return _fits(targets or [identity(top)], kind, name)

    def remover(self, written: Cursor, built: Cursor) -> Traced | None:
        """The patch that took a request or the memory limit away, if the container lacks nothing in its base."""
        had, has = _amounts(written.node), _amounts(built.node)
        if ("limits", MEMORY) not in had or not any(resource == CPU for _, resource in had):
            return None
        lost = [("resources", *field) for field in had - has]
        # A CPU limit is missed only where it stood in for the request.
        lost = [field for field in lost if field[1:] != ("limits", CPU) or ("requests", CPU) not in had] or lost
        kind, name = identity(built.root)
        own = [pair for pair in self.cursors if self.may_apply(pair[0], kind, name)] if lost else []
        found = [
            Traced(place.place, (strength,))
            for cursor, strength in own
            for place, steps in _overwritten(cursor, written)
            if any(field[: len(steps)] == steps for field in lost)
        ]
        # Kustomize does not know a custom kind's lists, so a merge patch replaces them whole.
        named = (*written.names(), "name")
        found = found or [
            Traced(cursor.place, (strength,)) for cursor, strength in own if _names_in_patch(cursor) == named
        ]
        if len(found) > 1:
            return found[-1]._replace(span=found[-1].span.roughly())
        return found[0] if found else None


def _top_of(cursor: Cursor) -> tuple[Cursor, Cursor | None]:
    """The root of the patch that holds this node, and for an inline patch, the string that holds that."""
    while cursor.parent and not isinstance(cursor.parent.node, Scalar):
        cursor = cursor.parent
    return cursor, cursor.parent


def _names_in_patch(cursor: Cursor) -> NodePath:
    return cursor.names()[len(_top_of(cursor)[0].names()) :]


def _amounts(container: Node) -> set[tuple[str, str]]:
    fields = ((side, resource) for side in ("requests", "limits") for resource in (CPU, MEMORY))
    return {field for field in fields if (node := descend(container, ("resources", *field))) and not node.is_null}


def _overwritten(cursor: Cursor, container: Cursor) -> Iterator[tuple[Cursor, NodePath]]:
    """If this node of a patch deletes or replaces a part of the container: its place, and the way to that part."""
    holder = as_mapping(cursor.parent.node) if cursor.parent else EMPTY
    if cursor.path[-1:] == ("path",) and holder.text("op") in ("remove", "replace", "add"):
        steps: NodePath = tuple(holder.text("path").split("/")[1:])
        start: NodePath = tuple(map(str, container.path))
    elif cursor.node.is_null or as_mapping(cursor.node).text("$patch") in ("delete", "replace"):
        steps, start = _names_in_patch(cursor), container.names()
    else:
        return
    if steps[: len(start)] == start[: len(steps)] and len(steps) >= len(start) - 1:
        yield cursor, steps[len(start) :]
