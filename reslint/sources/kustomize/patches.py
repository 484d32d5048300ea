"""The patches of a build: which objects each may change, and which one took a container's resources away."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property

from reslint.kube.resources import CPU, MEMORY
from reslint.manifest.nodes import EMPTY, Node, NodePath, Scalar, descend
from reslint.manifest.nodes import Mapping as MappingNode
from reslint.sources.kustomize.kustomization import Role
from reslint.sources.spots import Spot, root_spots, spots_below
from reslint.sources.units import Traced


def as_mapping(node: Node) -> MappingNode:
    return node if isinstance(node, MappingNode) else EMPTY


def identity(spot: Spot) -> tuple[str, str]:
    root = as_mapping(spot.node)
    return root.text("kind"), root.mapping("metadata").text("name")


def _fits(aims: list[tuple[str, str]], kind: str, name: str) -> bool:
    """Prefixes and suffixes come after a patch, so its name for the object is a part of the final one."""
    return not aims or any(
        (not its_kind.isalnum() or its_kind == kind) and (its_name in name or not re.fullmatch(r"[\w-]+", its_name))
        for its_kind, its_name in aims
    )


class Patches:
    def __init__(self, files: Mapping[str, Role | None], read: Callable[[str], str]) -> None:
        self._files = files
        self.roots = cache(lambda path: root_spots(read(path), path))

    @cached_property
    def _targets(self) -> dict[str, list[tuple[str, str]]]:
        """The kind and the name in each `target`, by the patch's file name. None of either, where it has no target."""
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
    def spots(self) -> list[tuple[Spot, int]]:
        """Every node of the patches and the kustomizations, with its strength."""
        return [
            (spot, strength)
            for strength, (path, role) in enumerate(self._files.items(), 1)
            if role in (None, "patch", "plugin")
            for root in self.roots(path)
            for spot in spots_below(root)
        ]

    def may_apply(self, spot: Spot, kind: str, name: str) -> bool:
        """Whether the patch that holds this node may apply to the object."""
        top, string = _top_of(spot)
        entry = as_mapping(string.parent.node) if string and string.parent else EMPTY
        if entry.get("target"):
            return _fits([(entry.mapping("target").text("kind"), entry.mapping("target").text("name"))], kind, name)
        targets = None if string else self._targets.get(spot.node.span.path.rpartition("/")[2])
        return _fits(targets or [identity(top)], kind, name)

    def remover(self, written: Spot, built: Spot) -> Traced | None:
        """For a container that lacks nothing in its base: the patch that took a request or the memory limit away."""
        had, has = _amounts(written.node), _amounts(built.node)
        if ("limits", MEMORY) not in had or not any(resource == CPU for _, resource in had):
            return None
        lost = [("resources", *field) for field in had - has]
        # A CPU limit is missed only where it stood in for the request.
        lost = [field for field in lost if field[1:] != ("limits", CPU) or ("requests", CPU) not in had] or lost
        kind, name = identity(built.root)
        own = [pair for pair in self.spots if self.may_apply(pair[0], kind, name)] if lost else []
        found = [
            Traced(place.place, strength)
            for spot, strength in own
            for place, steps in _overwritten(spot, written)
            if any(field[: len(steps)] == steps for field in lost)
        ]
        # Kustomize does not know a custom kind's lists, so a merge patch replaces them whole.
        named = (*written.names(), "name")
        found = found or [Traced(spot.place, strength) for spot, strength in own if _names_in_patch(spot) == named]
        if len(found) > 1:
            return found[-1]._replace(span=found[-1].span.roughly())
        return found[0] if found else None


def _top_of(spot: Spot) -> tuple[Spot, Spot | None]:
    """The root of the patch that holds this node, and for an inline patch, the string that holds that."""
    while spot.parent and not isinstance(spot.parent.node, Scalar):
        spot = spot.parent
    return spot, spot.parent


def _names_in_patch(spot: Spot) -> NodePath:
    return spot.names()[len(_top_of(spot)[0].names()) :]


def _amounts(container: Node) -> set[tuple[str, str]]:
    fields = ((side, resource) for side in ("requests", "limits") for resource in (CPU, MEMORY))
    return {field for field in fields if (node := descend(container, ("resources", *field))) and not node.is_null}


def _overwritten(spot: Spot, container: Spot) -> Iterator[tuple[Spot, NodePath]]:
    """If this node of a patch deletes or replaces a part of the container: its place, and the way to that part."""
    holder = as_mapping(spot.parent.node) if spot.parent else EMPTY
    if spot.path[-1:] == ("path",) and holder.text("op") in ("remove", "replace", "add"):
        steps: NodePath = tuple(holder.text("path").split("/")[1:])
        start: NodePath = tuple(map(str, container.path))
    elif spot.node.is_null or as_mapping(spot.node).text("$patch") in ("delete", "replace"):
        steps, start = _names_in_patch(spot), container.names()
    else:
        return
    if steps[: len(start)] == start[: len(steps)] and len(steps) >= len(start) - 1:
        yield spot, steps[len(start) :]
