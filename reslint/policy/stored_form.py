"""An object as the API server holds it when a policy is evaluated, as plain data."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any

from reslint.kube.pod import Container, Pod
from reslint.kube.quantity import parse_quantity
from reslint.kube.resources import SIDES, ResourceList, Resources
from reslint.manifest.kinds import CONTAINER_LISTS
from reslint.manifest.nodes import Node, NodePath, to_data
from reslint.manifest.placeholders import is_placeholder
from reslint.manifest.scalars import as_sent
from reslint.policy import server_fields
from reslint.policy.expressions import ITEM, Field

JsonObject = dict[str, Any]


def stored_form(node: Node, *, is_built_in: bool) -> JsonObject:
    """A custom resource keeps what is written. A built-in object goes through Go types, which drop what is empty."""
    data = _cleaned(to_data(node), "", is_built_in)
    assert isinstance(data, dict)
    return data


def _cleaned(data: Any, key: str, is_built_in: bool) -> Any:
    if isinstance(data, list):
        return [_cleaned(item, ITEM, is_built_in) for item in data]
    if isinstance(data, float):
        # kubectl sends JSON, in which 2.0 is written as 2.
        return str(data) if not math.isfinite(data) else int(data) if data.is_integer() and abs(data) < 2**63 else data
    if not isinstance(data, dict):
        return data
    if is_built_in and key in (*SIDES, "overhead"):
        return {name: _quantity(value) for name, value in data.items()}
    if key in ("labels", "annotations", "data", "nodeSelector"):
        return {name: "" if value is None else _cleaned(value, name, False) for name, value in data.items()}
    cleaned = {name: _cleaned(value, name, is_built_in) for name, value in data.items() if value is not None}
    if is_built_in and "sizeLimit" in cleaned:
        cleaned["sizeLimit"] = _quantity(cleaned["sizeLimit"])
    return {name: value for name, value in cleaned.items() if not (is_built_in and _is_omitted(name, value))}


def _is_omitted(key: str, value: object) -> bool:
    return value in ([], "") or (not value and key in server_fields.OMITTED_IF_EMPTY)


def _quantity(written: Any) -> Any:
    with contextlib.suppress(ValueError):
        if not isinstance(written, dict | list):
            return str(parse_quantity("0" if written is None else as_sent(written)).stored())
    return written


def at(data: Any, path: NodePath) -> Any:
    """None where there is nothing."""
    for step in path:
        if isinstance(data, dict):
            data = data.get(step)
        else:
            data = data[step] if isinstance(data, list) and isinstance(step, int) and step < len(data) else None
    return data


def containers_of(spec: JsonObject) -> Iterator[JsonObject]:
    for key in CONTAINER_LISTS:
        items = spec.get(key)
        yield from (item for item in (items if isinstance(items, list) else ()) if isinstance(item, dict))


def with_resources_of(pod: Pod, spec: JsonObject) -> JsonObject:
    """A pod's `spec`, with the containers and the amounts that the record has."""
    written = {item.get("name"): item for item in containers_of(spec)}
    spec = {"restartPolicy": pod.restart_policy} | {
        key: value for key, value in spec.items() if key not in (*CONTAINER_LISTS, "resources")
    }
    for container in pod.containers:
        data = written.get(container.name) or _injected(container)
        key = "containers" if container.role == "app" else "initContainers"
        spec.setdefault(key, []).append(data | {"resources": _resources(container.resources, data.get("resources"))})
    if pod.resources:
        spec["resources"] = _resources(pod.resources, None)
    if pod.overhead:
        spec["overhead"] = _amounts(pod.overhead)
    if pod.priority_class:
        spec["priorityClassName"] = pod.priority_class
    return spec


def _injected(container: Container) -> JsonObject:
    return {"name": container.name} | ({"restartPolicy": "Always"} if container.role == "sidecar" else {})


def _resources(resources: Resources, written: object) -> JsonObject:
    claims = {"claims": written["claims"]} if isinstance(written, dict) and "claims" in written else {}
    return claims | {side: _amounts(resources.side(side)) for side in SIDES if resources.side(side)}


def _amounts(amounts: ResourceList) -> JsonObject:
    return {name: str(value.quantity) for name, value in amounts.items()}


def defaulted_in(spec: JsonObject) -> set[Field]:
    """The fields of a pod's `spec` that the API server fills in, since the manifest leaves them out."""
    found = {field for field in server_fields.DEFAULTED_IN_POD_SPEC if field.name not in spec}
    for container in containers_of(spec):
        found.update(field for field in server_fields.DEFAULTED_IN_CONTAINER if field.name not in container)
    for key, parent, mapping in _mappings(spec, "spec", "spec"):
        names = server_fields.DEFAULTED_BELOW.get(key, "").split()
        found.update(Field(name, parent) for name in names if name not in mapping)
    return found


def placeholders_in(data: JsonObject) -> Iterator[Field]:
    """The fields whose text some tool has yet to replace."""
    for key, parent, mapping in _mappings(data, "object", "object"):
        for name, value in mapping.items():
            is_number = key in SIDES or "eplica" in name
            if isinstance(value, str) and (is_placeholder(value) if is_number else "${" in value or "{{" in value):
                # An amount may be looked up by a name that the expression computes.
                yield Field(key, "resources") if key in SIDES else Field(name, parent)


def _mappings(data: Any, key: str, parent: str) -> Iterator[tuple[str, str, JsonObject]]:
    """Each mapping, with the key that it or its list is under, and the parent that its fields have."""
    if isinstance(data, list):
        for item in data:
            yield from _mappings(item, key, ITEM)
    elif isinstance(data, dict):
        yield key, parent, data
        for name, value in data.items():
            yield from _mappings(value, name, name)
