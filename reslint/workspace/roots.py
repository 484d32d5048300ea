"""From the paths that the user names to the root of their repository, and to how far its links may lead."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from reslint.workspace import git


class Root(NamedTuple):
    # The top of the git repository, or else the working directory.
    folder: str
    is_git: bool
    # Links may lead anywhere below these.
    bounds: tuple[str, ...]

    def holds(self, absolute: str) -> bool:
        return any(_is_below(absolute, bound) for bound in self.bounds)


def locate(path: str) -> str:
    """The absolute path. Links to folders are followed, and a link to a file keeps its name."""
    if os.path.isdir(path):
        return os.path.realpath(path)
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)


def root_of(located: Sequence[str]) -> Root:
    folders = {path if os.path.isdir(path) else os.path.dirname(path) for path in located}
    if top := _outermost({git.find_root(folder) for folder in folders or [os.getcwd()]}):
        return Root(top, is_git=True, bounds=(top,))
    return Root(os.getcwd(), is_git=False, bounds=(os.getcwd(), *folders))


def _outermost(roots: set[str | None]) -> str | None:
    """The repository that holds all the others, as it holds its submodules."""
    known = [root for root in roots if root]
    if len(known) < len(roots):
        return None
    top = min(known, key=len)
    return top if all(_is_below(root, top) for root in known) else None


def _is_below(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)
