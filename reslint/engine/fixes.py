"""Fitting a check's fix to the text where the finding ended up, or dropping it where it would do harm."""

import re

from reslint.finding import Fix
from reslint.manifest.misplaced import intended_field, intended_resource
from reslint.manifest.nodes import Mapping
from reslint.span import Span
from reslint.workspace.repository import Repository

_ANCHOR = re.compile(r"&(\S+)\s")
_LAST_KEY = re.compile(r"""([\w./-]+)(["']?)\s*:\s*$""")


def fitted(fix: Fix, span: Span, repository: Repository) -> Fix | None:
    lines = repository.lines(span.path)
    # A template may have made the text from something else.
    place = None if span.approximate else span.find(fix.old, lines)
    if place is None:
        return None
    line = lines[span.line - 1]
    before, after = line[: span.column - 1], lines[span.end_line - 1][span.end_column - 1 :]
    if after.lstrip().startswith(":"):
        return None if _has_sibling(span, fix.new, repository) else fix
    key = _LAST_KEY.search(before[-200:])
    anchor = _ANCHOR.match(line, span.column - 1)
    # The same text may be right where an alias repeats it: 400m as CPU.
    if anchor and key and any(other != key[1] for other in _keys_of_aliases(anchor[1], lines)):
        return None
    # In JSON, a number that gains a unit needs quotes.
    if key and key[2] == '"' and place == span and fix.new[0] != '"' and not fix.new.isdigit():
        return fix._replace(new=f'"{fix.new}"')
    return fix


def _keys_of_aliases(anchor: str, lines: list[str]) -> list[str]:
    alias = re.compile(rf"\*{re.escape(anchor)}(?![\w-])")
    keys = (_LAST_KEY.search(line[: found.start()][-200:]) for line in lines for found in alias.finditer(line))
    return [key[1] if key else "" for key in keys]


def _has_sibling(key: Span, name: str, repository: Repository) -> bool:
    """Whether renaming the key would make a duplicate, of which Kubernetes keeps only one."""
    from reslint.manifest.cursors import cursors_below, root_cursors

    for root in root_cursors(repository.text_or_empty(key.path), key.path):
        for cursor in cursors_below(root):
            if cursor.key and cursor.key.span == key and cursor.parent and isinstance(cursor.parent.node, Mapping):
                others = (other for other in cursor.parent.node.values if other != cursor.key.text)
                return any(name in (other, intended_field(other), intended_resource(other)) for other in others)
    return True  # In a template, there is no telling.
