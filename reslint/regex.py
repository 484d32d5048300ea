"""Regular expressions that are compiled when they are first used.

A run on one healthy file needs few of them, and compiling all took a twentieth of that run.
"""

import re
from typing import cast


class _Lazy:
    def __init__(self, source: str, flags: int) -> None:
        self._arguments = source, flags

    def __getattr__(self, name: str) -> object:
        found = getattr(re.compile(*self._arguments), name)
        setattr(self, name, found)
        return found


def lazy(source: str, flags: int = 0) -> "re.Pattern[str]":
    """Call the result's own methods: the functions of `re` do not take it."""
    return cast("re.Pattern[str]", _Lazy(source, flags))
