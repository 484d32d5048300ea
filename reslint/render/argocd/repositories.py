"""Which files a `repoURL` means: those of this repository, of a mirror, or of a copy that was fetched."""

import re
from functools import cached_property
from typing import NamedTuple

from reslint.render.renderer import Workbench
from reslint.render.store.lookup import Store
from reslint.render.store.remote import comparable, without_secrets
from reslint.render.tools import shortened
from reslint.workspace.discovery import walk
from reslint.workspace.paths import folders_above, is_within, join, name_of
from reslint.workspace.repository import Repository

_REPO_URL = re.compile(r"""repoURL["']?:\s*["']?([^\s"',}]+)""")
# A change is checked on a branch of its own, and is meant for one of these.
_MAIN_LINES = ("", "HEAD", "main", "master")


class Checkout(NamedTuple):
    """The files of one git repository."""

    # The folder that stands for its root.
    top: str
    # Set where another revision is asked for than the one that is here.
    assumes: tuple[str, ...] = ()

    def path(self, *steps: str) -> str | None:
        """None if the steps lead out of it."""
        inner = join(".", *steps)
        is_inside = is_within(inner, ".") and not inner.startswith("/") and "\0" not in inner
        return join(self.top, inner) if is_inside else None


def locate(bench: Workbench, url: str, revision: str, path: str, near: str) -> Checkout | None:
    """None if the repository is not here.

    `path` is a file or a folder that is wanted from it, and `near` is the file that names it.
    """
    here = bench.shared(_ThisRepository)
    top = _root_that_holds(bench.repository, path, near)
    if not here.is_named_by(url):
        store = bench.shared(Store)
        if mirror := store.mirrored(url):
            return Checkout(mirror.path)
        if top is None or not here.may_be_meant(url, path):
            found = store.git_source(url, "" if revision == "HEAD" else revision)
            return Checkout(found.path) if found else None
    assumes = () if here.is_at(revision) else (f"the files at revision {shortened(revision)} are those that are here",)
    return Checkout(top or ".", assumes)


def title_of(url: str, revision: str) -> str:
    return shortened(f"{without_secrets(url)} {revision}")


def _root_that_holds(repository: Repository, path: str, near: str) -> str | None:
    """A copy of a repository may lie in a subfolder, so each folder above `near` is tried as its root."""
    for root in reversed(folders_above(near)):
        if (inner := Checkout(root).path(path)) and repository.exists(inner):
            return root
    return None


def files_below(repository: Repository, folder: str) -> list[str]:
    """In order. Files that git ignores are left out, since Argo CD never sees them."""
    if repository.is_git and not repository.is_mounted(folder) and not repository.is_link(folder):
        return sorted(path for path in repository.files if is_within(path, folder))
    return sorted(walk(repository.file_system, folder).files)


def _address(url: str) -> str:
    return comparable(url.strip()).lower()


class _ThisRepository:
    def __init__(self, repository: Repository, _settings: object) -> None:
        self._repository = repository

    @cached_property
    def _remotes(self) -> set[str]:
        return set(map(_address, self._repository.remote_urls()))

    def is_named_by(self, url: str) -> bool:
        return _address(url) in self._remotes

    @cached_property
    def _names_itself(self) -> bool:
        """Whether its objects use the address of one of its remotes. If they do, it is no fork and no copy."""
        texts = map(self._repository.text_or_empty, self._repository.mentioning(["repoURL"]) if self._remotes else ())
        return any(self.is_named_by(url) for text in texts for url in _REPO_URL.findall(text))

    def may_be_meant(self, url: str, path: str) -> bool:
        """For an address that is none of its remotes, as in a fork or a copy."""
        if name_of(_address(url)) in map(name_of, self._remotes):
            return True
        # Every repository has a root, so that alone shows nothing.
        return not self._names_itself and (join(".", path) != "." or not self._remotes)

    @cached_property
    def _revisions(self) -> list[str]:
        """The commit that is checked out, the branches and tags at it, and the default branch of each remote."""
        questions = ("head", "names of head", "default branches")
        return [line for question in questions for line in self._repository.ask_git(question)]

    def is_at(self, revision: str) -> bool:
        name = re.sub(r"^refs/(heads|tags)/", "", revision)
        if name in _MAIN_LINES or name in self._revisions:
            return True
        is_commit = re.fullmatch(r"[0-9a-f]{7,64}", name) is not None
        return is_commit and any(known.startswith(name) for known in self._revisions)
