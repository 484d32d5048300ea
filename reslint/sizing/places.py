"""Where each recommended value is to be written: over the old one, or in the block that lacks it."""

import os
import re
import stat
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from reslint.edits import Edit
from reslint.engine.analysis import Analysis
from reslint.kube.quantity import InvalidQuantity, Quantity, QuantityTooLarge, parse_quantity
from reslint.kube.resources import COMPUTE, SIDES, Side, Value
from reslint.manifest.cursors import Cursor, cursors_below, root_cursors
from reslint.manifest.nodes import Mapping
from reslint.sizing.insertion import CannotInsert, Inserter, Tree
from reslint.sizing.recommend import Resize
from reslint.span import Span

# An anchor or a tag, a quote, and the text.
_SCALAR = re.compile(r"""((?:[&!]\S*\s+)*)(["']?)(.*?)\2""")
_ACTION = re.compile(r"\{\{.*?\}\}")


class Unplaced(Exception):
    """Why a value has no place that is safe to write to."""


class ResourcesBlock(NamedTuple):
    """A block of resources, which need not exist yet."""

    # Where the mapping that holds it starts, and its key there.
    holder: Span
    key: str


class Addition(NamedTuple):
    block: ResourcesBlock
    side: Side
    resource: str


class PlacedValue(NamedTuple):
    target: Span | Addition
    text: str

    @property
    def span(self) -> Span:
        return self.target.block.holder if isinstance(self.target, Addition) else self.target


class Places:
    def __init__(self, analysis: Analysis, resizes: Sequence[Resize]) -> None:
        self._repository = analysis.repository
        self._values = analysis.locate(value.span for resize in resizes for value in _own_values(resize))
        lacking = [r for r in resizes if any(r.resource not in r.written.resources.side(s) for s, _ in r.changes)]
        self._absent = analysis.locate_absent(resize.written.span for resize in lacking)
        self._cursors = cache(self._index)
        self._holders: dict[Span, Cursor] = {}

    def of(self, resize: Resize) -> list[PlacedValue]:
        """Raises `Unplaced`."""
        values = []
        for side, quantity in resize.changes:
            value = resize.written.resources.side(side).get(resize.resource)
            # An empty value has no text to replace, so it is filled in like a missing one.
            if value and value.span and value.span != value.key:
                values.append(self._replacement(value, value.span, quantity))
            else:
                values.append(PlacedValue(Addition(self._block(resize), side, resize.resource), str(quantity)))
        try:
            list(self.edits(values))
        except CannotInsert as error:
            raise Unplaced(f"it cannot be added at {self.shown(values[-1].span)}: {error}") from None
        return values

    def edits(self, values: Iterable[PlacedValue]) -> Iterator[tuple[Edit, list[PlacedValue]]]:
        """Each edit with the values that it writes. Raises `CannotInsert`."""
        additions: dict[ResourcesBlock, dict[Addition, PlacedValue]] = defaultdict(dict)
        for value in values:
            if isinstance(value.target, Addition):
                additions[value.target.block][value.target] = value
            else:
                yield Edit(value.target, value.text), [value]
        for (holder, key), own in additions.items():
            tree: dict[str, Tree] = defaultdict(dict)
            for added in sorted(own, key=lambda one: (SIDES.index(one.side), one.resource)):
                tree[added.side][added.resource] = own[added].text
            cursor = self._holders[holder]
            assert isinstance(cursor.node, Mapping)
            inserter = Inserter(cursor.node, cursor.root.node, self._repository.lines(holder.path))
            yield from ((edit, list(own.values())) for edit in inserter.edits({key: dict(tree)}))

    def identity(self, value: PlacedValue) -> object:
        """Equal for values that change the same text, whichever alias leads to it."""
        if not isinstance(value.target, Addition):
            return value.target
        edit, _ = next(self.edits([value]))
        return edit.span, value.target.side, value.target.resource

    def shown(self, span: Span) -> str:
        return f"{self._repository.shown(span.path)}:{span.line}"

    def _writable(self, span: Span) -> Span:
        """With the file's real name, so that two links to it are one place."""
        repository, path = self._repository, span.path
        if os.path.isfile(absolute := repository.absolute(path)):
            if repository.leaves(path) or repository.is_excluded(path):
                raise Unplaced(f"{repository.shown(path)} is excluded, or lies outside the repository")
            if not os.stat(absolute).st_mode & stat.S_IWUSR:
                raise Unplaced(f"{repository.shown(path)} is read-only")
        return span._replace(path=repository.real(path))

    def _replacement(self, value: Value, origin: Span, quantity: Quantity) -> PlacedValue:
        span = self._values[origin]
        line = "".join(self._repository.lines(span.path)[span.line - 1 : span.line])
        scalar = _SCALAR.fullmatch(line, span.column - 1, span.end_column - 1)
        if span.approximate or span.line != span.end_line or not scalar:
            raise Unplaced(f"{value} is not written out as one value; it comes from near {self.shown(span)}")
        if origin.is_rendered and _parsed(scalar[3]) != value.quantity:
            raise Unplaced(f"a template makes {value} out of `{scalar[3]}` at {self.shown(span)}")
        span = self._writable(span)
        is_json_number = not scalar[2] and re.search(r'":\s*$', line[: span.column - 1]) and not str(quantity).isdigit()
        text = f'"{quantity}"' if is_json_number else str(quantity)
        return PlacedValue(span._replace(column=scalar.start(3) + 1, end_column=scalar.end(3) + 1), text)

    def _block(self, resize: Resize) -> ResourcesBlock:
        """Beside the container's other values, which may be in a patch; or else where the container is written."""
        for value in _own_values(resize) if resize.admitted.source.render else ():
            span = self._values[value.span] if value.span else Span("").roughly()
            for cursor in [] if span.approximate else self._cursors(span.path).get(span, [])[:1]:
                if cursor.parent and cursor.parent.path[-1:] in (("requests",), ("limits",)):
                    block = cursor.parent.parent
                    if block and block.key and block.parent:
                        return ResourcesBlock(self._holder(block.parent), block.key.text)
        span = self._absent.get(resize.written.span, resize.written.span)
        for cursor in [] if span.approximate else self._cursors(span.path).get(span, [])[:1]:
            if cursor.key and cursor.parent:
                is_block = cursor.key.span == span and cursor.key.text != "name"
                return ResourcesBlock(self._holder(cursor.parent), cursor.key.text if is_block else "resources")
        raise Unplaced(f"no block for its resources was found; add one near {self.shown(span)}")

    def _holder(self, cursor: Cursor) -> Span:
        if cursor.node.span.approximate:
            raise Unplaced(f"its block is inside a string at {self.shown(cursor.node.span)}")
        span = self._writable(cursor.node.span)
        self._holders[span] = cursor
        return span

    def _index(self, path: str) -> dict[Span, list[Cursor]]:
        """By the place of each value and each key."""
        text = self._repository.text_or_empty(path)
        if "templates/" in path:
            text = "\n".join(map(_without_actions, text.split("\n")))
        index = defaultdict(list)
        for cursor in (cursor for root in root_cursors(text, path) for cursor in cursors_below(root)):
            index[cursor.node.span].append(cursor)
            if cursor.key:
                index[cursor.key.span].append(cursor)
        return index


def _own_values(resize: Resize) -> list[Value]:
    """Those of the same resource first."""
    resources = sorted(COMPUTE, key=lambda resource: resource != resize.resource)
    written = resize.written.resources
    return [value for resource in resources for side in SIDES if (value := written.side(side).get(resource))]


def _parsed(text: str) -> Quantity | None:
    try:
        return parse_quantity(text).stored()
    except (InvalidQuantity, QuantityTooLarge):
        return None


def _without_actions(line: str) -> str:
    """A chart's template as YAML, with everything at the same column."""
    return _ACTION.sub(lambda action: "x" * len(action[0]), line) if _ACTION.sub("", line).strip() else ""
