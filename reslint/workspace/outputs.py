"""The one way in which a report or a baseline reaches a file. It never lands on something that reslint reads."""

import json
import os
from collections.abc import Iterator

from reslint.manifest.cursors import root_cursors
from reslint.manifest.documents import sniff_kinds, split_documents
from reslint.manifest.nodes import EMPTY, Mapping
from reslint.settings import Settings, UsageError
from reslint.system_paths import real_path, relative_path
from reslint.workspace.paths import KUSTOMIZATION_NAMES, folder_of, is_manifest_name, is_within, join, name_of
from reslint.workspace.repository import Repository
from reslint.workspace.roots import locate
from reslint.workspace.user_files import read_user_file
from reslint.workspace.writing import names_stream, write_atomically, write_to_stream

# Files that reslint, git or Helm reads by name, wherever they are.
_READ_BY_NAME = (
    *KUSTOMIZATION_NAMES,
    *(".reslint.yaml", ".reslint.yml", ".gitignore", ".gitmodules", ".sourceignore"),
    *("Chart.yaml", "Chart.lock", "requirements.lock", ".helmignore", "helmfile.lock"),
)
_FOLDERS_OF_A_CHART = ("templates", "charts", "crds", "files")
_BASELINE_MARK = '"tool": "reslint"'
_START_OF_A_PAGE = b'<!doctype html>\n<html lang="en" data-generator="reslint">'


def write_output(path: str, data: bytes, repository: Repository | None = None) -> None:
    """`repository` is that of the run. Raises `UsageError`, or `BrokenPipeError` if a stream's reader has gone."""
    try:
        if names_stream(path):
            write_to_stream(path, data)
            return
        if os.path.isfile(path) and (role := _role_of(path, data, repository)):
            raise UsageError(f"{path} is {role}, so it was not overwritten; name another file")
        write_atomically(path, data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {(error.strerror or '').lower()}") from None


def _role_of(path: str, data: bytes, repository: Repository | None) -> str | None:
    """What an existing file is to reslint, or None if `data` may replace it."""
    new = data.decode(errors="replace")
    old = _text_of(path)
    if _is_baseline(old):
        return None if _is_baseline(new) else "a baseline"
    given = _files_named_by(repository.settings) if repository else ()
    if any(_is_same_file(path, other) for other in given):
        return "an input of this run"
    if repository and repository.has_stdin and _is_same_file(path, "-"):
        return "this run's standard input"
    if _is_page(path):
        return None
    repository = repository or Repository([os.path.dirname(path) or "."], Settings())
    for name in _names_of(path, repository):
        if role := _role_of_name(name, old, new, repository):
            return role
    return None


def _files_named_by(settings: Settings) -> Iterator[str]:
    yield from (*settings.values, *settings.usage, *settings.context, *settings.read_from)
    yield from (path for one in settings.environments for chart in one.charts for path in chart.values)


def _role_of_name(name: str, old: str, new: str, repository: Repository) -> str | None:
    if name_of(name) in _READ_BY_NAME or ".git" in name.split("/"):
        return "a file that configures the repository"
    if old == new or _is_json_report(old):
        return None
    if _is_part_of_a_render(name, repository):
        return "a part of a chart or a kustomization"
    is_found = name in repository.named_files or name in repository.files
    if not (is_manifest_name(name) or name in repository.named_files) or not old.strip():
        return None
    if any(sniff_kinds(document.text) for document in split_documents(old)):
        return (
            None
            if _renews_quotas(old, new, is_named=repository.is_named(name) or not is_found)
            else "a file of Kubernetes objects"
        )
    # Any other YAML or JSON may be values or a patch. A report in another format that has such a name is neither.
    is_in_reach = is_found or name.lower().endswith((".yaml", ".yml")) or _chart_of(name, repository) is not None
    return "a file that reslint reads" if is_in_reach and not _is_plain_report(old) else None


def _names_of(path: str, repository: Repository) -> Iterator[str]:
    """Every name by which the repository reaches the file: its own, and those of links to it."""
    yield from {repository.relative(locate(path)), repository.relative(real_path(path))}
    has_hard_links = os.stat(path).st_nlink > 1
    for name in repository.files:
        if (has_hard_links or repository.is_link(name)) and _is_same_file(path, repository.absolute(name)):
            yield name


def _is_same_file(path: str, other: str) -> bool:
    try:
        return os.path.samestat(os.stat(path), os.fstat(0) if other == "-" else os.stat(other))
    except (OSError, ValueError):
        return False


def _text_of(path: str) -> str:
    try:
        return read_user_file(os.path.abspath(path))
    except UsageError:
        return "\0"  # Something, and nothing that reslint wrote.


def _chart_of(name: str, repository: Repository) -> str | None:
    folder = folder_of(name)
    while not repository.is_file(join(folder, "Chart.yaml")):
        if name_of(folder) in (".", ".."):
            return None
        folder = folder_of(folder)
    return folder


def _is_part_of_a_render(name: str, repository: Repository) -> bool:
    """A report may lie in a chart's folder, as long as the chart makes no use of it."""
    readers = [path for path in repository.files if name_of(path) in KUSTOMIZATION_NAMES]
    if (chart := _chart_of(name, repository)) is not None:
        if any(is_within(name, join(chart, folder)) for folder in _FOLDERS_OF_A_CHART):
            return True
        readers += (path for path in repository.files if is_within(path, join(chart, "templates")))
    for reader in repository.mentioning([name_of(name)], readers):
        start = folder_of(reader) if name_of(reader) in KUSTOMIZATION_NAMES or chart is None else chart
        written = relative_path(repository.absolute(name), repository.absolute(start))
        if written in repository.text_or_empty(reader):
            return True
    return False


def _is_baseline(text: str) -> bool:
    return text.startswith("{") and _BASELINE_MARK in text[:200]


def _is_json_report(text: str) -> bool:
    """Whether this is the JSON of a command, SARIF, or GitLab's Code Quality report."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return False
    if isinstance(data, list):
        return all(isinstance(item, dict) and "check_name" in item for item in data)
    if not isinstance(data, dict) or "kind" in data:
        return False
    is_ours = next(iter(data.items()), None) == ("version", 1) and any(isinstance(v, list) for v in data.values())
    return is_ours or (data.get("version") == "2.1.0" and "runs" in data)


def _is_page(path: str) -> bool:
    """Whether `reslint report` wrote the file. Only its start is read, since a page may be larger than any input."""
    try:
        with open(path, "rb") as file:
            return file.read(2 * len(_START_OF_A_PAGE)).replace(b"\r", b"").startswith(_START_OF_A_PAGE)
    except OSError:
        return False


def _is_plain_report(text: str) -> bool:
    """Whether this is a report for people, which ends with a count of what was checked."""
    return " not checked: " in text.rstrip().rpartition("\n")[2]


def _renews_quotas(old: str, new: str, *, is_named: bool) -> bool:
    """Whether the file holds only quotas, and the output has a successor to each."""
    held, offered = _objects_in(old), _objects_in(new)
    is_whole = len(root_cursors(old, "")) >= sum(bool(sniff_kinds(one.text)) for one in split_documents(old))
    return is_whole and all(any(_succeeds(one, quota, is_named) for one in offered) for quota in held)


def _succeeds(new: Mapping, old: Mapping, is_named: bool) -> bool:
    if not old.text("kind") == new.text("kind") == "ResourceQuota":
        return False
    old_name, new_name = (one.mapping("metadata").text("name") for one in (old, new))
    old_namespace, new_namespace = (one.mapping("metadata").text("namespace") for one in (old, new))
    old_keys, new_keys = (set(one.mapping("spec", "hard").values) for one in (old, new))
    # A quota that names no namespace is known to be of the same one only if the run covers its file.
    is_same_namespace = old_namespace == new_namespace if old_namespace else is_named
    has_scopes = set(old.mapping("spec").values) != {"hard"}
    return is_same_namespace and not has_scopes and (old_name == new_name or old_keys <= new_keys)


def _objects_in(text: str) -> list[Mapping]:
    roots = (cursor.node for cursor in root_cursors(text, "") if not cursor.node.is_null)
    mappings = (root if isinstance(root, Mapping) else EMPTY for root in roots)
    return [item for root in mappings for item in root.mappings("items") or [root]]
