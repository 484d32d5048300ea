"""Finding nodes in rendered text and in the files that it was made from."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from reslint.manifest.documents import Document, sniff_kinds, split_documents
from reslint.manifest.fragments import holds_yaml, inner_yaml
from reslint.manifest.nodes import Mapping, Node, NodePath, Place, Scalar, children
from reslint.manifest.parse import ParseError, parse
from reslint.span import Span


class Spot(NamedTuple):
    """A node, and the way to it."""

    node: Node
    path: NodePath
    parent: "Spot | None"
    document: Document

    @property
    def key(self) -> Scalar | None:
        holder, step = self.parent.node if self.parent else None, self.path[-1] if self.path else None
        return holder.keys.get(step) if isinstance(holder, Mapping) and isinstance(step, str) else None

    @property
    def root(self) -> "Spot":
        return self.parent.root if self.parent else self

    @property
    def place(self) -> Span:
        """A scalar itself, and the key of anything larger."""
        is_text = isinstance(self.node, Scalar) and self.node.text
        return self.key.span if self.key and not is_text else self.node.place.span(self.node.start, self.node.end)

    def names(self) -> tuple[str | int, ...]:
        """The path, with list items by their `name` where they have one. A patch may reorder them."""
        if self.parent is None:
            return ()
        if len(self.path) == len(self.parent.path):
            return self.parent.names()
        step = self.path[-1]
        name = self.node.text("name") if isinstance(step, int) and isinstance(self.node, Mapping) else ""
        return (*self.parent.names(), f"={name}" if name else step)


def spots_below(top: Spot) -> Iterator[Spot]:
    """Every node in document order, with those of inline YAML. What aliases share comes for each of them."""
    pending = [top]
    while pending:
        spot = pending.pop()
        yield spot
        node, path, _, document = spot
        if not isinstance(node, Scalar):
            pending += reversed([Spot(child, (*path, step), spot, document) for step, child in children(node)])
        elif holds_yaml(path, node) and (inner := inner_yaml(node, document)):
            pending.append(Spot(inner, path, spot, document))


def root_spot(document: Document, path: str) -> Spot | None:
    try:
        root = parse(document.text, Place(path, document.line)).root
    except ParseError:
        return None
    return Spot(root, (), None, document) if root else None


def root_spots(text: str, path: str) -> list[Spot]:
    documents = (one for one in split_documents(text) if sniff_kinds(one.text) != ["CustomResourceDefinition"])
    return [spot for document in documents if (spot := root_spot(document, path))]


class Wanted(NamedTuple):
    """A place in rendered text."""

    spot: Spot
    is_key: bool
    document: int


class RenderedText:
    def __init__(self, text: str, path: str) -> None:
        self.text = text
        self._path = path
        self._documents = list(split_documents(text))
        self._starts = [document.line for document in self._documents]
        self._spots: dict[int, dict[NodePath, Spot]] = {}
        self._places: dict[int, dict[Span, Wanted]] = {}
        self._labels: list[object] = []

    def _spots_of(self, index: int) -> dict[NodePath, Spot]:
        if index not in self._spots:
            root = root_spot(self._documents[index], self._path)
            self._spots[index], self._places[index] = {}, {}
            for spot in spots_below(root) if root else ():
                self._spots[index].setdefault(spot.path, spot)
                self._places[index].setdefault(spot.node.span, Wanted(spot, False, index))
                if spot.key:
                    self._places[index].setdefault(spot.key.span, Wanted(spot, True, index))
        return self._spots[index]

    def document_at(self, span: Span) -> Document:
        return self._documents[max(bisect_right(self._starts, span.line) - 1, 0)]

    def find(self, span: Span) -> Wanted | None:
        index = bisect_right(self._starts, span.line) - 1
        if index < 0:
            return None
        self._spots_of(index)
        return self._places[index].get(span._replace(approximate=False))

    def _label(self, index: int) -> object:
        """What a document keeps when values change: its template, its kind, and its rank among such."""
        if not self._labels:
            seen: dict[object, int] = {}
            for document in self._documents:
                label = (document.helm_source, *sniff_kinds(document.text))
                seen[label] = seen.get(label, 0) + 1
                self._labels.append((label, seen[label]))
        return self._labels[index]

    def counterpart(self, other: "RenderedText", document: int, path: NodePath) -> Spot | None:
        """The node at this path, in the document that corresponds to one of another render."""
        if not self._documents:
            return None
        self._label(0)
        label = other._label(document)
        return self._spots_of(self._labels.index(label)).get(path) if label in self._labels else None
