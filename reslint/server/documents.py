"""The text of an open file, and places in it as the client counts them."""

import re
from functools import cached_property

from lsprotocol import types
from pygls.workspace import PositionCodec

from reslint.span import Span

# Python's `splitlines` knows more line ends than the protocol does.
_LINE_END = re.compile(r"\r\n|\r|\n")
_SURROGATE = re.compile("[\ud800-\udfff]")
_BYTE_ORDER_MARK = "\ufeff"


class OpenDocument:
    """One version of it. Spans count code points from 1, and do not count a byte order mark."""

    def __init__(self, uri: str, path: str, version: int, text: str, codec: PositionCodec) -> None:
        self.uri = uri
        self.path = path
        self.version = version
        self.codec = codec
        # JSON can carry half of a character, and UTF-8 cannot.
        self._text = text if text.isascii() else _SURROGATE.sub("\ufffd", text)

    @cached_property
    def content(self) -> bytes:
        return self._text.encode()

    @cached_property
    def _lines(self) -> list[str]:
        return _LINE_END.split(self._text.removeprefix(_BYTE_ORDER_MARK))

    @property
    def line_end(self) -> str:
        first = _LINE_END.search(self._text)
        return first[0] if first else "\n"

    def line(self, number: int) -> str:
        return self._lines[number - 1] if 1 <= number <= len(self._lines) else ""

    def range_of(self, span: Span) -> types.Range:
        return types.Range(self._position(span.line, span.column), self._position(span.end_line, span.end_column))

    def visible_range_of(self, span: Span) -> types.Range:
        """An empty span, which stands for a whole line or file, becomes the text of its line."""
        if (span.end_line, span.end_column) <= (span.line, span.column):
            line = self.line(span.line)
            start = min(span.column, len(line) - len(line.lstrip()) + 1)
            span = Span(span.path, span.line, start, span.line, len(line) + 1)
        return self.range_of(span)

    def column_of(self, position: types.Position) -> int:
        line = self.line(position.line + 1)
        units = self._units_of_mark(position.line + 1)
        for column, character in enumerate(line, 1):
            units += self.codec.client_num_units(character)
            if units > position.character:
                return column
        return len(line) + 1

    def _position(self, line: int, column: int) -> types.Position:
        if line > len(self._lines):
            line, column = len(self._lines), len(self._lines[-1]) + 1
        position = position_in(self.line(line), line, column, self.codec)
        return types.Position(position.line, position.character + self._units_of_mark(line))

    def _units_of_mark(self, line: int) -> int:
        has_mark = line == 1 and self._text.startswith(_BYTE_ORDER_MARK)
        return self.codec.client_num_units(_BYTE_ORDER_MARK) if has_mark else 0


def position_in(text: str, line: int, column: int, codec: PositionCodec) -> types.Position:
    """`text` is that of the line."""
    return types.Position(max(line - 1, 0), codec.client_num_units(text[: max(column - 1, 0)]))
