"""Path patterns in `.gitignore` syntax, and walking a folder that git does not list."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


@lru_cache(maxsize=256)
def _spec(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns)


def matches(patterns: tuple[str, ...], path: str) -> bool:
    return bool(patterns) and _spec(patterns).match_file(path)


def walk_files(top: str, on_error: Callable[[OSError], None]) -> Iterator[str]:
    """The files below a folder, less what `.gitignore` files there exclude. Links to folders are not followed."""
    pending: list[tuple[str, Sequence[tuple[str, GitIgnoreSpec]]]] = [(top, ())]
    while pending:
        folder, ignores = pending.pop()
        try:
            entries = list(os.scandir(folder))
            for entry in entries:
                if entry.name == ".gitignore" and entry.is_file(follow_symlinks=False):
                    ignores = (*ignores, (folder, _read_ignore_file(entry.path)))
        except OSError as error:
            on_error(error)
            continue
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            if entry.name == ".git" or (ignores and _is_ignored(entry.path + "/" * is_folder, ignores)):
                continue
            if is_folder:
                pending.append((entry.path, ignores))
            else:
                yield entry.path


def _read_ignore_file(path: str) -> "GitIgnoreSpec":
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return _spec(tuple(filter(is_valid, file.read().splitlines())))


def is_valid(pattern: str) -> bool:
    import re

    try:
        _spec((pattern,))
    except (ValueError, re.error):
        return False
    return True


def _is_ignored(path: str, ignores: Sequence[tuple[str, "GitIgnoreSpec"]]) -> bool:
    for folder, spec in reversed(ignores):
        verdict = spec.check_file(path[len(folder) :].lstrip(os.sep)).include
        if verdict is not None:
            return verdict
    return False
