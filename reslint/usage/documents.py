"""JSON or YAML documents as plain data, whose parts can still name their line."""

import contextlib
import json
import re
from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reslint.manifest.documents import Document, split_documents
from reslint.manifest.nodes import NodePath, Place, descend, to_data
from reslint.manifest.parse import Parsed, ParseError, parse
from reslint.usage.amounts import read_amount
from reslint.usage.series import Malformed, MalformedLine, Measure

_CONTENT = re.compile(r"\S")


class UsageDocument(NamedTuple):
    data: object
    document: Document
    path: NodePath = ()

    def get(self, key: str) -> "UsageDocument":
        return UsageDocument(
            self.data.get(key) if isinstance(self.data, dict) else None, self.document, (*self.path, key)
        )

    def items(self) -> Iterator["UsageDocument"]:
        """Raises `MalformedLine` unless this is a list, or absent."""
        if self.data is not None and not isinstance(self.data, list):
            raise self.fault(f"`{self.path[-1]}` must be a list")
        return (UsageDocument(item, self.document, (*self.path, index)) for index, item in enumerate(self.data or ()))

    @property
    def text(self) -> str:
        return str(self.data) if isinstance(self.data, str | int | float) else ""

    def required(self, key: str) -> str:
        if not (text := self.get(key).text):
            raise self.fault(f"`{key}` is missing")
        return text

    def amount(self, measure: Measure) -> float:
        try:
            return read_amount(measure, self.text)
        except Malformed as error:
            raise self.fault(str(error)) from None

    def fault(self, problem: str) -> MalformedLine:
        """Keeping positions would make parsing several times slower, so the line is looked up only for a fault."""
        try:
            root = parse(self.document.text, Place("", self.document.line)).root
        except ParseError:
            root = None
        nodes = (descend(root, self.path[:length]) for length in range(len(self.path), -1, -1))
        return MalformedLine(next((node.span.line for node in nodes if node), self.document.line), problem)


class Points(NamedTuple):
    """The samples of one Prometheus series. As lists of strings they would take ten times the memory."""

    times: Sequence[float]
    values: Sequence[float]


def _with_compact_points(data: dict[str, object]) -> dict[str, object]:
    """Points that are faulty stay as they are, so that the reader can name their line."""
    pairs = data.get("values")
    if isinstance(pairs, list) and set(map(type, pairs)) == {list}:
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            times = array("d", [float(time) for time, _ in pairs])
            data["values"] = Points(times, array("d", [float(value) for _, value in pairs]))
    return data


def read_json(text: str) -> Iterator[UsageDocument]:
    """Any number of values, as `>>` joins them. Raises `MalformedLine`."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, object_hook=_with_compact_points)
    position, line = 0, 1
    while found := _CONTENT.search(text, position):
        start = found.start()
        line += text.count("\n", position, start)
        try:
            data, position = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise MalformedLine(error.lineno, f"this is not valid JSON: {error.msg.lower()}") from None
        except RecursionError:
            raise MalformedLine(line, "this JSON is nested too deeply") from None
        yield UsageDocument(data, Document(text[start:position], line))
        line += text.count("\n", start, position)


def read_yaml(text: str) -> Iterator[UsageDocument]:
    """Raises `MalformedLine`."""
    for document in split_documents(text):
        try:
            data = _yaml_data(document)
        except ParseError as error:
            raise MalformedLine(error.span.line, f"this is not valid YAML: {error.problem}") from None
        if data is not None:
            yield UsageDocument(data, document)


def _yaml_data(document: Document) -> object:
    """The items of a list become plain data one by one, since parsed nodes are many times their size."""
    items = []

    def take_item(parsed: Parsed) -> bool:
        items.append(_without_positions(parsed))
        return True

    data = _without_positions(parse(document.text, Place("", document.line), take_item))
    return data | {"items": items} if items and isinstance(data, dict) else data


def _without_positions(parsed: Parsed) -> object:
    for duplicate in parsed.duplicates:
        key = duplicate.key
        raise MalformedLine(key.span.line, f"`{key.text}` is repeated: put `---` between documents")
    return None if parsed.root is None else to_data(parsed.root)
