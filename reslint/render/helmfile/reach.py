"""The files that a Helmfile could read. A template can make up any path, so whole folders are taken."""

import re

from reslint.render.helmfile.outline import Outline
from reslint.workspace.discovery import walk
from reslint.workspace.paths import folder_of, is_manifest_name, is_within, join, name_of
from reslint.workspace.repository import Repository

# As much of a path that leads upwards as is written out.
_UPWARDS = re.compile(r"(?<![\w./])(?:\./)?((?:\.\./)+[\w./@-]*)")
_READ_BY_NAME = re.compile(r'\breadFile\s+"([^"]+)"')
_LARGEST_OTHER = 2**20  # bytes of a file that is not YAML


def files_in_reach(repository: Repository, outline: Outline) -> list[str]:
    """Those below each Helmfile's folder, and below any folder that these name with `../`. Charts are among them."""
    listing = repository.file_system.listing
    known = listing.files if listing else None
    found: dict[str, None] = {}
    tops: list[str] = []
    pending = [*map(folder_of, outline.files), *filter(None, outline.remote.values())]
    for top in pending:
        if any(is_within(top, other) and repository.is_mounted(top) == repository.is_mounted(other) for other in tops):
            continue
        tops.append(top)
        if not repository.is_folder(top):
            below = [top]
        elif known is None or repository.is_mounted(top):
            below = list(walk(repository.file_system, top).files)
        else:
            below = [path for path in known if is_within(path, top)]
        found |= dict.fromkeys(below)
        for path in (path for path in below if path in outline.files or path.endswith(".gotmpl")):
            starts = (join(folder_of(path), written) for written in _UPWARDS.findall(repository.text_or_empty(path)))
            starts = (start if repository.exists(start) else folder_of(start) for start in starts)
            pending += (start for start in starts if not repository.leaves(start) and _is_near(start, repository))
    return list(found)


def _is_near(path: str, repository: Repository) -> bool:
    """Outside git nothing bounds a path, so a folder is not taken just for lying above the working directory."""
    return repository.is_git or name_of(path) != ".."


def texts_to_copy(repository: Repository, paths: list[str]) -> dict[str, str]:
    """Without the templates of charts, which helmfile does not get to see, and without what is no text."""
    charts = [folder_of(path) for path in paths if name_of(path) == "Chart.yaml"]
    unread = tuple(f"{join(chart, folder)}/" for chart in charts for folder in ("templates", "crds"))
    texts = {path: repository.text_or_empty(path) for path in paths if not path.startswith(unread)}
    return {
        path: text
        for path, text in texts.items()
        if repository.is_file(path) and (is_manifest_name(path) or len(text) <= _LARGEST_OTHER)
    }


def with_files_read(repository: Repository, paths: list[str]) -> list[str]:
    """These templates, and the files that they read by name."""
    paths = list(dict.fromkeys(paths))
    for path in paths:
        read = (join(folder_of(path), name) for name in _READ_BY_NAME.findall(repository.text_or_empty(path)))
        paths += [one for one in dict.fromkeys(read) if one not in paths and _is_own_file(one, repository)]
    return paths


def _is_own_file(path: str, repository: Repository) -> bool:
    return not path.startswith("/") and repository.is_file(path) and not repository.leaves(path)
