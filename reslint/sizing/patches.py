"""The entry of a kustomization's `patches` that sets some fields of one object."""

import io
from collections.abc import Mapping
from typing import Any, NamedTuple

from reslint.sizing.field_paths import FieldPath, ListItem

# Kustomize merges lists by name only in Kubernetes' own kinds. In any other, a merge patch replaces the whole list.
_MERGED_BY_NAME = ("v1", "apps/v1", "batch/v1")


class PatchTarget(NamedTuple):
    api_version: str
    kind: str
    name: str
    # Set only where it tells the object from another of the same name.
    namespace: str | None = None


class PatchedField(NamedTuple):
    path: FieldPath
    # How many steps of the path the object already has.
    present: int


def patch_entry(target: PatchTarget, values: Mapping[PatchedField, str]) -> dict[str, object]:
    # The YAML writer is slow to import, and few runs need it.
    from ruamel.yaml.scalarstring import LiteralScalarString

    has_lists = any(isinstance(step, ListItem) for field in values for step in field.path)
    is_merged = target.api_version in _MERGED_BY_NAME or not has_lists
    body = _merge_patch(target, values) if is_merged else _json_patch(values)
    selector = {"kind": target.kind, "name": target.name, "namespace": target.namespace}
    return {
        "target": {key: value for key, value in selector.items() if value},
        "patch": LiteralScalarString(as_yaml(body).rstrip("\n")),
    }


def as_yaml(data: object) -> str:
    from ruamel.yaml import YAML

    writer, text = YAML(), io.StringIO()
    writer.width = 2**16
    writer.dump(data, text)
    return text.getvalue()


def _merge_patch(target: PatchTarget, values: Mapping[PatchedField, str]) -> dict[str, Any]:
    patch = {"apiVersion": target.api_version, "kind": target.kind, "metadata": {"name": target.name}}
    for field, text in values.items():
        _put(patch, field.path, text)
    return patch


def _put(holder: Any, path: FieldPath, text: str) -> None:
    step = path[0]
    if isinstance(step, ListItem):
        # Kustomize moves the items that a patch names to the front, so those before this one are named too.
        holder += ({"name": name} for name in step.names[len(holder) :])
        _put(holder[len(step.names) - 1], path[1:], text)
    elif len(path) == 1:
        holder[step] = text
    else:
        _put(holder.setdefault(step, [] if isinstance(path[1], ListItem) else {}), path[1:], text)


def _json_patch(values: Mapping[PatchedField, str]) -> list[dict[str, object]]:
    """It finds a list's item by its position, so it first tests that the item there has the expected name."""
    names: dict[str, str] = {}
    added: dict[str, Any] = {}
    for (path, present), text in values.items():
        for length, step in enumerate(path, 1):
            if isinstance(step, ListItem) and step.names[-1]:
                names[_pointer((*path[:length], "name"))] = step.names[-1]
        _put(added, (_pointer(path[: present + 1]), *path[present + 1 :]), text)
    return [
        *({"op": "test", "path": pointer, "value": name} for pointer, name in names.items()),
        *({"op": "add", "path": pointer, "value": value} for pointer, value in added.items()),
    ]


def _pointer(path: FieldPath) -> str:
    steps = (str(len(step.names) - 1) if isinstance(step, ListItem) else step for step in path)
    return "".join("/" + step.replace("~", "~0").replace("/", "~1") for step in steps)
