"""The values that a release lays over a chart's own."""

import json
from collections.abc import Callable
from typing import NamedTuple

from reslint.manifest.cursors import Cursor, cursors_below, root_cursors
from reslint.manifest.fragments import inner_yaml
from reslint.manifest.nodes import Mapping, NodePath, Scalar, to_data


class Layer(NamedTuple):
    """A values file; or values within an object, given by the line that its document starts on and a path."""

    file: str
    line: int | None = None
    path: NodePath = ()
    # Argo CD's list of names and values, each of which is a `--set`.
    is_parameters: bool = False

    def cursor(self, read: Callable[[str], str]) -> Cursor | None:
        """The values, as the root of their own paths."""
        roots = [root for root in root_cursors(read(self.file), self.file) if self.line in (None, root.document.line)]
        found = next((cursor for root in roots for cursor in cursors_below(root) if cursor.path == self.path), None)
        if found is None:
            return None
        node, document = found.node, found.document
        inner = inner_yaml(node, document) if isinstance(node, Scalar) else node
        return Cursor(inner, (), None, document) if inner else None

    def as_file(self, read: Callable[[str], str]) -> bytes:
        if self.line is None:
            return read(self.file).encode()
        cursor = self.cursor(read)
        return json.dumps(to_data(cursor.node) if cursor else {}, ensure_ascii=False).encode(errors="replace")

    def as_flags(self, read: Callable[[str], str]) -> list[str]:
        cursor = self.cursor(read)
        items = [one.node for one in cursors_below(cursor) if isinstance(one.node, Mapping)] if cursor else []
        return [
            f"--set{'-string' * item.is_true('forceString')}={item.text('name')}=" + _escaped(item.text("value"))
            for item in items
        ]


class Value(NamedTuple):
    """A node of some layer of values."""

    cursor: Cursor
    # The keys that the layer lies under: a subchart's alias.
    prefix: NodePath
    # 0 for the chart's own values, less for each level of subcharts, and rising through the release's layers.
    strength: int

    @property
    def path(self) -> NodePath:
        return (*self.prefix, *self.cursor.path)


def _escaped(value: str) -> str:
    """As Argo CD does it: a comma is text, except in a list."""
    return value if value.startswith("{") else value.replace("\\,", ",").replace(",", "\\,")
