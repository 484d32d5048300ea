"""Finding the part of a template that made a rendered node, from its text alone."""

import re

from reslint.manifest.cursors import Wanted
from reslint.manifest.nodes import Mapping, Scalar
from reslint.span import Span


def _span(path: str, text: str, start: int, end: int) -> Span:
    line, column = text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)
    return Span(path, line, column, line, column + end - start)


def _key(name: str, value: str = "") -> re.Pattern[str]:
    return re.compile(
        rf"^[ \t-]*({re.escape(name)}):" + (rf"""\s*["']?({re.escape(value)})["']?[ \t]*(?:#.*)?$""" if value else ""),
        re.M,
    )


def _item_name(name: str, text: str, start: int, end: int) -> tuple[re.Match[str] | None, bool]:
    """The `name` of an item in the list that begins after `start`, and whether it is this very name.

    Only a key in the column of the list's own keys counts: a volume mount or a port may have the container's name.
    """
    first = re.compile(r"^[ \t]*- +", re.M).search(text, start, end)
    if first is None:
        return None, False
    column = len(first[0])

    def own(pattern: re.Pattern[str]) -> list[re.Match[str]]:
        return [found for found in pattern.finditer(text, start, end) if found.start(1) - found.start() == column]

    if literal := own(_key("name", name)):
        return literal[0], True
    names = own(_key("name"))
    templated = [found for found in names if "{{" in text[found.end() : end].partition("\n")[0]]
    return next(iter(templated or names), None), False


def place_in_template(wanted: Wanted, path: str, text: str) -> Span:
    """Follows the node's path through the template, as far as its keys are written there.

    The place is exact only for a key or a name that stands there literally, in the same column, all the way down.
    """
    root, names = wanted.cursor.root.node, wanted.cursor.names()
    kind = _key("kind", root.text("kind")).search(text) if isinstance(root, Mapping) else None
    # `metadata` may come before `kind`.
    position = text.rfind("\n---", 0, kind.start()) + 1 if kind else 0
    end = (text + "\n---").find("\n---", kind.end()) if kind else len(text)
    found = kind or re.compile(r"^()\S", re.M).search(text)
    is_whole = True
    for index, step in enumerate(names):
        name = str(step)
        if name.startswith("="):
            following, is_literal = _item_name(name[1:], text, position, end)
            is_whole &= is_literal
            pattern = following.re if following else None
        else:
            pattern = _key(name) if isinstance(step, str) else None
            following = pattern.search(text, position, end) if pattern else None
        if following:
            # An item's name is matched again by the step after it.
            found, position = following, following.start() if name.startswith("=") else following.end()
        elif pattern or index == len(names) - 1:
            is_whole = False
    if found is None:
        return Span(path).roughly()
    span = _span(path, text, found.start(1), max(found.end(1), found.start(1) + 1))
    key, node = wanted.cursor.key, wanted.cursor.node
    if not is_whole or key is None or key.span.column != span.column:
        return span.roughly()
    if wanted.is_key:
        return span
    is_name = isinstance(node, Scalar) and key.text == "name"
    literal = _key(key.text, node.text).match(text, found.start()) if is_name and isinstance(node, Scalar) else None
    return _span(path, text, literal.start(2), literal.end(2)) if literal and literal.lastindex == 2 else span.roughly()
