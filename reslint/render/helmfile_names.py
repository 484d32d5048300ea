"""Telling a Helmfile from other files. It stands apart so that a repository without one loads nothing more."""

import re

# Of the objects that reslint writes for what helmfile has worked out.
GROUP = "helmfile.reslint"
API_VERSION = f"{GROUP}/v1"
FOLDER = "helmfile.d"
# Every Helmfile that is not known by its name holds this.
WORD = "releases:"
_NAME = re.compile(r"(?:^|/)(?:helmfile(?:[-._][^/]*)?|[^/]+[-._]helmfile|helmfile\.d/[^/]+)\.ya?ml(?:\.gotmpl)?\Z")
_TOP_KEY = re.compile(r"^([A-Za-z]\w*):", re.M)
_ASKS_FOR_RELEASES = {"releases", "helmfiles", "bases"}
_OF_HELMFILE_ALONE = {"repositories", "helmDefaults", "environments", "bases", "helmfiles"}
# Of a Kubernetes object, a GitHub workflow, and Helmwave, whose file is much like a Helmfile.
_OF_OTHERS = {"kind", "jobs", "project", "version"}


def has_helmfile_name(path: str) -> bool:
    return "helmfile" in path and _NAME.search(path) is not None


def is_helmfile(path: str, text: str) -> bool:
    keys = set(_TOP_KEY.findall(text))
    if keys & _OF_OTHERS:
        return False
    if has_helmfile_name(path):
        return bool(keys & _ASKS_FOR_RELEASES) or (path.endswith(".gotmpl") and "{{" in text and not keys)
    return "releases" in keys and bool(keys & _OF_HELMFILE_ALONE) and "chart:" in text
