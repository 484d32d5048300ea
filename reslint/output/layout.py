"""Laying out the parts of a view as lines.

The tables of `rich` break words that do not fit, and take longer to print than the analysis takes to run.
"""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

from rich.color import ColorSystem
from rich.console import Console
from rich.text import Text

from reslint.output.wrapping import line_ranges, width_of

_GAP = 2
_NARROWEST_COLUMN = 16


class TextTable(NamedTuple):
    rows: Sequence[Sequence[Text]]
    # The columns that hold numbers, and the others that never wrap.
    right: frozenset[int]
    whole: frozenset[int]
    # The least width of each column, for tables that are to line up with each other.
    least: Sequence[int] = ()


class Indented(NamedTuple):
    part: "ViewPart"
    by: int
    # What stands in the indentation of the first line.
    marker: Text | None = None


ViewPart = str | Text | TextTable | Indented


class _Line(NamedTuple):
    # With its colour codes, which the width does not count.
    painted: str
    width: int


class Layout:
    def __init__(self, width: int, colour: bool) -> None:
        self._width = width
        self._console = Console() if colour else None

    def lines(self, part: ViewPart, indent: int = 0) -> Iterator[str]:
        if isinstance(part, TextTable):
            yield from self._table(part, indent)
        elif isinstance(part, Indented):
            yield from self._indented(part, indent)
        else:
            text = Text(part) if isinstance(part, str) else part
            for line in self._wrapped(text, self._width - indent, longest_word=self._width):
                # A long word gives up its indentation rather than run over the edge.
                yield " " * min(indent, self._width - line.width) + line.painted

    def _indented(self, part: Indented, indent: int) -> Iterator[str]:
        margin = indent + part.by
        for number, line in enumerate(self.lines(part.part, margin)):
            if number == 0 and part.marker and line.startswith(" " * margin):
                marker = self._wrapped(part.marker, part.by)[0]
                line = " " * indent + marker.painted + line[indent + marker.width :]
            yield line

    def _wrapped(self, text: Text, width: int, longest_word: int | None = None) -> list[_Line]:
        plain = text.plain
        return [
            _Line(self._painted(text, start, end), width_of(plain[start:end]))
            for start, end in line_ranges(plain, width, longest_word)
        ]

    def _painted(self, text: Text, start: int, end: int) -> str:
        if self._console is None or not (text.style or text.spans):
            return text.plain[start:end]
        segments = Text.assemble(text[start:end]).render(self._console)
        return "".join(
            style.render(words, color_system=ColorSystem.STANDARD) if style else words for words, style, _ in segments
        )

    def _table(self, table: TextTable, indent: int) -> Iterator[str]:
        widths = _column_widths(table, self._width - indent)
        for row in table.rows:
            cells = [self._wrapped(cell, width) for cell, width in zip(row, widths, strict=True)]
            # A name that is too long for its column gets a line of its own, and so does a later cell with a long word.
            if len(cells[0]) > 1 or cells[0][0].width > widths[0]:
                yield from self.lines(row[0], indent)
                cells[0] = []
            below = [index for index, lines in enumerate(cells) if any(line.width > widths[index] for line in lines)]
            for index in below:
                cells[index] = []
            for number in range(max(map(len, cells))):
                lines = [lines[number] if number < len(lines) else _Line("", 0) for lines in cells]
                if any(line.width for line in lines):
                    yield " " * indent + _joined(lines, widths, table.right)
            for index in below:
                yield from self.lines(row[index], indent + _GAP)


def _joined(lines: Sequence[_Line], widths: Sequence[int], right: frozenset[int]) -> str:
    padded = []
    for index, (line, width) in enumerate(zip(lines, widths, strict=True)):
        if width:
            padding = " " * (width - line.width)
            padded.append(padding + line.painted if index in right else line.painted + padding)
    return (" " * _GAP).join(padded)


def _column_widths(table: TextTable, room: int) -> list[int]:
    """The widest of the columns that may wrap gives way, until the table fits."""
    columns = [[width_of(cell.plain) for cell in column] for column in zip(*table.rows, strict=True)]
    widths = [max(least, *column) for column, least in zip(columns, table.least or repeat(0), strict=False)]
    excess = sum(width + _GAP for width in widths if width) - _GAP - room
    flexible = [index for index in range(len(widths)) if index not in table.right | table.whole]
    while excess > 0 and flexible:
        widest = max(flexible, key=widths.__getitem__)
        if widths[widest] <= _NARROWEST_COLUMN:
            break
        before = widths[widest]
        widths[widest] -= 1
        if widest == 0:  # Names do not wrap, so their column need only hold the longest one that stays in it.
            widths[0] = max((width for width in columns[0] if width < before), default=0)
        excess -= before - widths[widest]
    if excess > 0 and flexible[:1] == [0]:
        widths[0] = max(widths[0] - excess, 0)
    return widths
