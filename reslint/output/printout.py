"""What every output returns."""

from typing import Literal, NamedTuple

# "coloured" is text with reslint's own colour codes, and "workflow" holds its own commands for GitHub's runner.
Syntax = Literal["text", "coloured", "json", "yaml", "xml", "workflow", "patch"]


class Printout(NamedTuple):
    """The syntax says how the text can be made harmless to a terminal or a CI log without changing its meaning."""

    text: str
    syntax: Syntax = "text"
