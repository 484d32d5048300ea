"""Places in files."""

from typing import NamedTuple


class Span(NamedTuple):
    """Lines and columns start at 1 and count code points; `end_column` is one past the end."""

    path: str
    line: int = 1
    column: int = 1
    end_line: int = 1
    end_column: int = 1
    # Set where rendered text could not be traced to the very scalar that produced it.
    approximate: bool = False

    def roughly(self) -> "Span":
        return self._replace(approximate=True)


class Text(NamedTuple):
    """A string from a manifest, and where it is written."""

    value: str
    span: Span
