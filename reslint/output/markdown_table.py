"""Markdown tables whose cells stay text."""

from collections.abc import Sequence

from reslint.output.escape import markdown

# GitHub takes 65,536 characters in a comment.
_LONGEST = 55_000


def table(headings: Sequence[str], rows: Sequence[Sequence[str]], longest: int | None = _LONGEST) -> list[str]:
    """The lines, with a blank one after them; none if there are no rows."""
    if not rows:
        return []
    lines = [f"| {' | '.join(map(markdown, headings))} |", "|---" * len(headings) + "|"]
    size = 0
    for number, row in enumerate(rows):
        line = f"| {' | '.join(map(markdown, row))} |"
        size += len(line) + 1
        if longest and size > longest:
            return [*lines, "", f"… and {len(rows) - number:,} more.", ""]
        lines.append(line)
    return [*lines, ""]
