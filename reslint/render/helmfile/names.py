"""Which files are Helmfiles. It stands apart so that a repository without one loads nothing more."""

import re

FOLDER = "helmfile.d"
_HELMFILE = re.compile(r"(?:^|/)(?:helmfile(?:[-.][^/]*)?|[^/]+[-.]helmfile|helmfile\.d/[^/]+)\.ya?ml(?:\.gotmpl)?\Z")


def is_helmfile(path: str) -> bool:
    """By its name. A file such as `helmfile-prod.yaml` may yet turn out to be something else."""
    return "helmfile" in path and _HELMFILE.search(path) is not None
