"""What the views for people share. They use `rich`, and pass it `Text`, so that no name is read as markup."""

import io
import shutil
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from reslint.output.escape import printable
from reslint.output.printout import Printout

# A part of a view: its lines and tables, in order.
Section = Iterator[RenderableType]


def text(value: str, style: str = "") -> Text:
    return Text(printable(value), style, overflow="fold")


def indented(renderable: RenderableType, by: int = 2) -> Padding:
    return Padding(renderable, (0, 0, 0, by), expand=False)


def table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]], right: Iterable[int] = ()) -> Table:
    """A table without lines. The columns in `right` hold numbers, and never wrap."""
    result = Table(box=None, pad_edge=False, show_header=any(headings), header_style="dim")
    numbers = set(right)
    for index, heading in enumerate(headings):
        is_number = index in numbers
        result.add_column(text(heading), justify="right" if is_number else "left", no_wrap=is_number, overflow="fold")
    for row in rows:
        result.add_row(*(text(cell) if isinstance(cell, str) else cell for cell in row))
    return result


def bar(part: float, whole: float, width: int = 20, style: str = "green") -> Text:
    """Anything above zero shows, and only the whole fills the bar."""
    share = part / whole if whole > 0 else float(part > 0)
    filled = width if share >= 1 else min(max(round(share * width), int(share > 0)), width - 1)
    return Text.assemble(("█" * filled, "red" if share > 1 else style), ("░" * (width - filled), "dim"))


def view_width() -> int:
    """As wide as the terminal, and 80 columns in a pipe."""
    return max(shutil.get_terminal_size((80, 24)).columns, 60)


def show(parts: Iterable[RenderableType], colour: bool) -> Printout:
    buffer = io.StringIO()
    console = Console(
        file=buffer, width=view_width(), force_terminal=colour, color_system="standard" if colour else None
    )
    for part in parts:
        console.print(part, markup=False, highlight=False, emoji=False)
    lines = "".join(f"{line.rstrip()}\n" for line in buffer.getvalue().splitlines())
    return Printout(lines, "coloured" if colour else "text")
