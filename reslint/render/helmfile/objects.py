"""What helmfile has worked out, written as objects. From there on a release is resolved like a HelmRelease."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from reslint.manifest.cursors import root_cursors
from reslint.manifest.nodes import to_data
from reslint.render.helmfile.evaluation import Release, ValuesEntry
from reslint.render.helmfile_names import API_VERSION

ObjectData = dict[str, Any]
# From a path in a release to the file that it names and that file's text, which is None if it is not there.
ReadFile = Callable[[str], tuple[str, str | None]]

# From each of a release's lists to the field of a kustomization that takes it.
PATCH_FIELDS = {
    "strategicMergePatches": "patchesStrategicMerge",
    "jsonPatches": "patchesJson6902",
    "transformers": "transformers",
}
_BEARS_ON_PODS = ("resources", "replicas", "containers")


def as_text(objects: list[ObjectData]) -> str:
    return "".join(f"---\n{json.dumps(one, indent=1, ensure_ascii=False, default=str)}\n" for one in objects)


def environment_object(name: str, entry: str) -> ObjectData:
    return {"apiVersion": API_VERSION, "kind": "Environment", "metadata": {"name": name}, "spec": {"helmfile": entry}}


def release_object(
    release: Release, entries: list[ValuesEntry], repositories: dict[str, ObjectData], read: ReadFile
) -> ObjectData:
    fields = release.fields
    spec: ObjectData = {
        "helmfile": release.file,
        **_chart(fields, repositories),
        "dependencies": [
            {**_chart(one, repositories), "alias": one.get("alias", "")} for one in fields.get("dependencies") or ()
        ],
        "forceNamespace": fields.get("forceNamespace", ""),
        "kubeVersion": str(fields.get("kubeVersion") or release.state.get("kubeVersion") or ""),
        "apiVersions": [*(release.state.get("apiVersions") or ()), *(fields.get("apiVersions") or ())],
        "layers": [{"file": one.file, "values": one.values} for one in entries if not one.problem],
        # The other files that it is made from, why it cannot be rendered, and what it cannot know.
        "files": [one.file for one in entries if one.file and one.problem],
        "problems": [],
        "lacksSecrets": any(one.is_secret and one.problem for one in entries),
        "assumes": [],
    }
    may_be_missing = _missing_file_handler(release) != "Error"
    for entry in (entry for entry in entries if entry.problem):
        if entry.is_secret or "__" in (entry.file or ""):
            spec["assumes"].append(f"the values in {entry.file} change nothing here")
        elif not (entry.is_absent and may_be_missing):
            spec["problems"].append({"file": None if entry.is_absent else entry.file, "cause": entry.problem})
    spec["parameters"] = list(_parameters(fields, read, spec))
    for key, field in PATCH_FIELDS.items():
        patches = [patch for item in fields.get(key) or () for patch in _patches(item, read, spec, may_be_missing)]
        spec[field] = list(map(json.dumps, patches)) if key == "transformers" else patches
    if program := fields.get("postRenderer") or release.state.get("helmDefaults", {}).get("postRenderer"):
        spec["assumes"].append(f"the post-renderer {program} changes nothing here")
    metadata = {"name": fields.get("name", ""), "namespace": release.state.get("namespace") or fields.get("namespace")}
    return {"apiVersion": API_VERSION, "kind": "Release", "metadata": metadata, "spec": spec}


def _missing_file_handler(release: Release) -> str:
    return str(release.fields.get("missingFileHandler") or "Error")


def _chart(fields: ObjectData, repositories: dict[str, ObjectData]) -> ObjectData:
    """With the URL of its repository, if its first step is the name of one."""
    chart = str(fields.get("chart") or fields.get("directory") or "")
    repository = repositories.get(chart.partition("/")[0], {}) if "/" in chart else {}
    url = str(repository.get("url", ""))
    if repository.get("oci") and "://" not in url:
        url = f"oci://{url}"
    return {"chart": chart, "version": str(fields.get("version") or ""), "repository": url}


def _parameters(fields: ObjectData, read: ReadFile, spec: ObjectData) -> Iterator[ObjectData]:
    """In the form that Argo CD has for `--set`."""
    for key in ("set", "setString"):
        for item in fields.get(key) or ():
            value, is_text = str(item.get("value") or ""), key == "setString"
            if not value and item.get("file"):
                path, text = read(item["file"])
                spec["files"].append(path)
                value, is_text = (text or "").replace("\\", "\\\\"), True
            if value:
                # To Helm, a value that starts with a brace is a list.
                value = "\\" + value if value.startswith("{") else value
            elif item.get("values"):
                value = "{" + ",".join(str(one).replace(",", "\\,") for one in item["values"]) + "}"
            if value:
                yield {"name": item.get("name", ""), "value": value, "forceString": is_text}


def _patches(item: Any, read: ReadFile, spec: ObjectData, may_be_missing: bool) -> list[Any]:
    if not isinstance(item, str):
        return [item]
    path, text = read(item)
    spec["files"].append(path)
    if text is None:
        spec["problems"] += [] if may_be_missing else [{"cause": f"{path} is not in the repository"}]
        return []
    # Helmfile fills in a patch only as it applies it.
    if path.endswith(".gotmpl") and "{{" in text:
        if any(word in text for word in _BEARS_ON_PODS):
            spec["problems"].append({"file": path, "cause": "a patch that is a template cannot be filled in"})
        return []
    return [to_data(root.node) for root in root_cursors(text, path) if not root.node.is_null]
