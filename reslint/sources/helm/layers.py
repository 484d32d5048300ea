"""The values that a release lays over a chart's own."""

import json
from collections.abc import Callable
from typing import NamedTuple

from reslint.manifest.fragments import inner_yaml
from reslint.manifest.nodes import Mapping, NodePath, Scalar, to_data
from reslint.sources.spots import Spot, root_spots, spots_below


class Layer(NamedTuple):
    """A values file; or values within an object, given by the line that its document starts on and a path."""

    file: str
    line: int | None = None
    path: NodePath = ()
    # Argo CD's list of names and values, each of which is a `--set`.
    is_parameters: bool = False

    def spot(self, read: Callable[[str], str]) -> Spot | None:
        """The values, as the root of their own paths."""
        roots = [root for root in root_spots(read(self.file), self.file) if self.line in (None, root.document.line)]
        found = next((spot for root in roots for spot in spots_below(root) if spot.path == self.path), None)
        if found is None:
            return None
        node, document = found.node, found.document
        inner = inner_yaml(node, document) if isinstance(node, Scalar) else node
        return Spot(inner, (), None, document) if inner else None

    def as_file(self, read: Callable[[str], str]) -> bytes:
        if self.line is None:
            return read(self.file).encode()
        spot = self.spot(read)
        return json.dumps(to_data(spot.node) if spot else {}, ensure_ascii=False).encode(errors="replace")

    def as_flags(self, read: Callable[[str], str]) -> list[str]:
        spot = self.spot(read)
        items = [one.node for one in spots_below(spot) if isinstance(one.node, Mapping)] if spot else []
        return [
            f"--set{'-string' * item.is_true('forceString')}={item.text('name')}=" + _escaped(item.text("value"))
            for item in items
        ]


class Value(NamedTuple):
    """A node of some layer of values."""

    spot: Spot
    # The keys that the layer lies under: a subchart's alias.
    prefix: NodePath
    # 0 for the chart's own values, less for each level of subcharts, and rising through the release's layers.
    strength: int

    @property
    def path(self) -> NodePath:
        return (*self.prefix, *self.spot.path)


def _escaped(value: str) -> str:
    """As Argo CD does it: a comma is text, except in a list."""
    return value if value.startswith("{") else value.replace("\\,", ",").replace(",", "\\,")
