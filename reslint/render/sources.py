"""From the address of a chart or a git repository to a folder that can be read. Each function raises `RenderError`."""

from reslint.render.errors import BY_HAND, RenderError
from reslint.render.renderer import Workbench
from reslint.render.store.lookup import Found, Store
from reslint.render.store.remote import comparable, without_secrets
from reslint.render.tools import shortened
from reslint.settings import Settings
from reslint.span import Span, Text
from reslint.workspace.paths import folders_above, is_within, join
from reslint.workspace.repository import Repository

FETCH = "run `reslint fetch`, or name a copy under `mirrors` in the config"


class Remotes:
    """The addresses by which git knows this repository."""

    def __init__(self, repository: Repository, _settings: Settings) -> None:
        self._addresses = set(map(comparable, repository.remote_urls()))

    def __contains__(self, url: str) -> bool:
        return comparable(url) in self._addresses


def remote_chart(bench: Workbench, url: str, name: str, version: str, span: Span) -> Found:
    if found := bench.shared(Store).chart(url, name, version):
        return found
    chart = shortened(f"{without_secrets(url).rstrip('/')}/{name} {version}")
    raise RenderError(span, f"this release was not rendered: its chart {chart} is not here", FETCH, "not-fetched")


def git_folder(
    bench: Workbench, url: str, ref: str, path: str, near: str, span: Span, *, is_tag_range: bool = False
) -> str:
    """A folder of this repository if `url` means it, and else of a mirror or of a fetched copy.

    `near` is the file that names the folder.
    """
    store = bench.shared(Store)
    if url in bench.shared(Remotes):
        return own_folder(bench, path, near, span)
    if found := store.mirrored(url, path):
        return found.path
    if folder := lookalike(bench.repository, path, near):
        return folder
    if found := store.git_source(url, ref, path, is_tag_range=is_tag_range):
        return found.path
    source = shortened(f"{without_secrets(url)} {ref}")
    if store.git_source(url, ref, is_tag_range=is_tag_range):
        raise RenderError(span, f"this was not rendered: {source} has no {shortened(path)}", "correct the path")
    raise RenderError(span, f"this was not rendered: its source {source} is not here", FETCH, "not-fetched")


def own_folder(bench: Workbench, path: str, near: str, span: Span) -> str:
    """A folder that is known to be meant as one of this repository."""
    if folder := "." if _from_root(path) == "." else lookalike(bench.repository, path, near):
        return folder
    cause = f"this was not rendered: the repository has no folder {shortened(path)}"
    raise RenderError(span, cause, "add it, or correct the path")


def lookalike(repository: Repository, path: str, near: str) -> str | None:
    """The folder of this path in the repository, which may be a fork or a copy of the one that is named.

    A copy may lie in a subfolder, so each folder above `near` is tried as its root. Every repository has a root, so
    that path shows nothing.
    """
    path = _from_root(path)
    if path == "." or "\0" in path or not is_within(path, "."):
        return None
    folders = (join(root, path) for root in reversed(folders_above(near)))
    return next((one for one in folders if repository.is_folder(one) and not repository.leaves(one)), None)


def _from_root(path: str) -> str:
    return join(".", path.lstrip("/"))


def values_file(bench: Workbench, folder: str, written: Text) -> str:
    repository, path = bench.repository, join(folder, written.value)
    is_foreign = "://" in written.value or "\0" in path or path.startswith("/") or repository.leaves(path)
    if is_foreign or not repository.is_file(path):
        cause = f"this release was not rendered: {shortened(without_secrets(written.value))} is not in the repository"
        raise RenderError(written.span, cause, BY_HAND)
    return path
