"""The fields in which two versions of a file or of a render differ, with every alias followed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from reslint.manifest.cursors import Cursor, cursors_below, root_cursor
from reslint.manifest.documents import Document, sniff_kinds, split_documents
from reslint.manifest.nodes import Mapping, Node, NodePath, Scalar, children, descend


class Difference(NamedTuple):
    """One field of one document. With neither side, a whole document appears, goes or breaks."""

    # The object's kind and name, as far as it has them.
    title: str
    old: Cursor | None = None
    new: Cursor | None = None
    # The field only repeats, through an alias, one that stands earlier in the document.
    is_alias: bool = False

    @property
    def names(self) -> NodePath:
        """The keys that lead to the field. An item of a list that has a name appears as `=NAME`."""
        cursor = self.new or self.old
        return cursor.names() if cursor else ()

    @property
    def old_text(self) -> str:
        return _text(self.old)

    @property
    def new_text(self) -> str:
        return _text(self.new)


def _text(cursor: Cursor | None) -> str:
    return cursor.node.text if cursor and isinstance(cursor.node, Scalar) else ""


def differences(before: str, after: str, path: str) -> Iterator[Difference]:
    """`path` is the one that the places of the fields carry. Only documents whose text differs are parsed."""
    old, new = list(split_documents(before)), list(split_documents(after))
    old_by_kind, new_by_kind = _changed_by_kind(old, new), _changed_by_kind(new, old)
    for kind in old_by_kind | new_by_kind:
        for old_document, new_document in zip_longest(old_by_kind.get(kind, ()), new_by_kind.get(kind, ())):
            old_root = root_cursor(old_document, path) if old_document else None
            new_root = root_cursor(new_document, path) if new_document else None
            if old_root and new_root:
                yield from _of_document(old_root, new_root)
            elif root := old_root or (None if old_document else new_root):
                yield Difference(title_of(root))


def _changed_by_kind(documents: Sequence[Document], others: Sequence[Document]) -> dict[str, list[Document]]:
    """The documents whose text is not among the others."""
    remaining = Counter(other.text for other in others)
    changed: dict[str, list[Document]] = {}
    for document in documents:
        remaining[document.text] -= 1
        if remaining[document.text] < 0:
            changed.setdefault("".join(sniff_kinds(document.text)[:1]), []).append(document)
    return changed


def _of_document(old_root: Cursor, new_root: Cursor) -> Iterator[Difference]:
    old, new = _leaves(old_root), _leaves(new_root)
    filled = {path[:length] for path in new if path not in old for length in range(len(path))}
    seen: set[int] = set()
    for path in new | old:
        before, after = old.get(path), new.get(path)
        # `resources: {}` that gets some content is no change of its own.
        if after is None and path in filled and _value(old[path]) is None:
            continue
        if before is None or after is None or _value(before) != _value(after):
            cursor = after or old[path]
            yield Difference(title_of(cursor), before, after, id(cursor.node) in seen)
            seen.add(id(cursor.node))


def _leaves(root: Cursor) -> dict[NodePath, Cursor]:
    """Scalars and empty collections. A string that holds YAML, such as an inline patch, gives way to its content."""
    leaves = {}
    for cursor in cursors_below(root):
        if next(children(cursor.node), None) is None:
            leaves[cursor.path] = cursor
        else:
            leaves.pop(cursor.path, None)
    return leaves


def _value(cursor: Cursor) -> object:
    data = cursor.node.data if isinstance(cursor.node, Scalar) else None
    # To Python, `1` equals `true`.
    return None if data is None else (isinstance(data, bool), data)


def title_of(cursor: Cursor) -> str:
    """The kind and the name of the object that a field belongs to. It is empty in a document that is no object."""
    node: Node | None = cursor.root.node
    if cursor.path[:1] == ("items",) and len(cursor.path) > 1:
        node = descend(node, cursor.path[:2])
    if not isinstance(node, Mapping) or not node.text("kind"):
        return ""
    return f"{node.text('kind')} {node.mapping('metadata').text('name')}".strip()


def describe(difference: Difference) -> str:
    """Such as "`resources.requests.storage` of PersistentVolumeClaim data"."""
    names = list(difference.names)
    owner = difference.title
    for index, name in reversed(list(enumerate(names[:-2]))):
        if name in ("containers", "initContainers") and str(names[index + 1]).startswith("="):
            owner += f", container {str(names[index + 1])[1:]}"
            names = names[index + 2 :]
            break
    field = "".join(_step(name) for name in names).removeprefix(".")
    return " of ".join(filter(None, (field and f"`{field}`", owner.removeprefix(", ")))) or "a document"


def _step(name: str | int) -> str:
    is_item = isinstance(name, int) or name.startswith("=")
    return f"[{str(name).removeprefix('=')}]" if is_item else f".{name}"
