"""Tekton's field for resources, whose name depends on the API version (pkg/apis/pipeline/*/container_types.go)."""

from collections.abc import Iterator

from reslint.kube.resources import SIDES
from reslint.manifest.flaws import FieldOfOtherVersion
from reslint.manifest.nodes import Mapping, walk

_FIELDS = {"tekton.dev/v1": "computeResources", "tekton.dev/v1beta1": "resources"}
_LISTS = ("steps", "sidecars", "stepSpecs", "sidecarSpecs", "stepOverrides", "sidecarOverrides")


def fields_of_other_versions(root: Mapping) -> Iterator[FieldOfOtherVersion]:
    version = root.text("apiVersion")
    right = _FIELDS.get(version)
    for path, node in walk(root.mapping("spec")) if right else ():
        is_listed = len(path) > 1 and path[-2] in _LISTS
        if not isinstance(node, Mapping) or "params" in path or not (is_listed or path[-1:] == ("stepTemplate",)):
            continue
        for key in _FIELDS.values():
            if right and key != right and any(node.mapping(key).get(side) for side in SIDES):
                name = node.text("name") or None
                yield FieldOfOtherVersion(node.keys[key].span, key, version, right, name, right in node.values)
