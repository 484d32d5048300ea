"""Path patterns in `.gitignore` syntax."""

import re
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


def is_valid(pattern: str) -> bool:
    try:
        _spec((pattern,))
    except (ValueError, re.error):
        return False
    return True


def verdict(patterns: tuple[str, ...], path: str) -> bool | None:
    """True if the last pattern that matches excludes the path, False if it starts with `!`, None if none matches."""
    return _spec(patterns).check_file(path).include
