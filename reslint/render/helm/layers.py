"""The values that a release lays over a chart's own."""

import json
from typing import NamedTuple

from reslint.manifest.cursors import Cursor, cursors_below
from reslint.manifest.nodes import Mapping, NodePath, to_data
from reslint.render.excerpt import Excerpt, Read


class Layer(NamedTuple):
    """A values file, or values within an object."""

    excerpt: Excerpt
    # Argo CD's list of names and values, each of which is a `--set`.
    is_parameters: bool = False

    @property
    def file(self) -> str:
        return self.excerpt.file

    @property
    def is_whole_file(self) -> bool:
        return self.excerpt.line is None

    def cursor(self, read: Read) -> Cursor | None:
        """The values, as the root of their own paths."""
        return self.excerpt.as_root(read)

    def as_file(self, read: Read) -> bytes:
        if self.is_whole_file:
            return read(self.file).encode()
        cursor = self.cursor(read)
        return json.dumps(to_data(cursor.node) if cursor else {}, ensure_ascii=False).encode(errors="replace")

    def as_flags(self, read: Read) -> list[str]:
        cursor = self.cursor(read)
        items = [one.node for one in cursors_below(cursor) if isinstance(one.node, Mapping)] if cursor else []
        return [
            f"--set{'-string' * item.is_true('forceString')}={item.text('name')}=" + _escaped(item.text("value"))
            for item in items
        ]


def file_layer(path: str) -> Layer:
    return Layer(Excerpt(path))


class ValuesNode(NamedTuple):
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
