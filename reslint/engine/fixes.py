"""Fitting a check's fix to the text where the finding ended up, or dropping it where it cannot be made."""

import re
from collections import defaultdict

from reslint.finding import Finding, Fix
from reslint.manifest.cursors import cursors_below
from reslint.manifest.misplaced import intended_field, intended_resource
from reslint.manifest.nodes import Mapping
from reslint.span import Span
from reslint.workspace.repository import Repository

_ANCHOR = re.compile(r"&(\S+)\s")
_ALIAS = re.compile(r"\*([\w-]+)")
_LAST_KEY = re.compile(r"""([\w./-]+)(["']?)\s*:\s*$""")
_LONGEST_KEY = 200


class FixFitter:
    """It remembers what it has looked up in each file, since one file may have thousands of fixes."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._holders: dict[str, dict[Span, Mapping]] = {}
        self._alias_keys: dict[str, dict[str, set[str]]] = {}

    def fit(self, finding: Finding, span: Span) -> Finding:
        """`span` is the place in a file that the finding was traced to."""
        fix = finding.fix and self._fitted(finding.fix, span)
        if fix and self._is_aliased_elsewhere(span):
            return finding._replace(fix=None, shared_fix=fix)
        return finding._replace(fix=fix)

    def _fitted(self, fix: Fix, span: Span) -> Fix | None:
        lines = self._repository.lines(span.path)
        # A template may have made the text from something else.
        place = None if span.approximate else span.find(fix.old, lines)
        if place is None:
            return None
        is_key = lines[span.end_line - 1][span.end_column - 1 :].lstrip().startswith(":")
        if is_key:
            return None if self._has_sibling(span, fix.new) else fix
        # In JSON, a number that gains a unit needs quotes.
        key = _key_before(lines[span.line - 1], span.column - 1)
        if key and key[2] == '"' and place == span and fix.new[0] != '"' and not fix.new.isdigit():
            return fix._replace(new=f'"{fix.new}"')
        return fix

    def _is_aliased_elsewhere(self, span: Span) -> bool:
        """Whether an alias repeats the value under another key, where it may be right: `400m` as CPU."""
        lines = self._repository.lines(span.path)
        line = lines[span.line - 1]
        anchor, key = _ANCHOR.match(line, span.column - 1), _key_before(line, span.column - 1)
        if not anchor or not key:
            return False
        if span.path not in self._alias_keys:
            self._alias_keys[span.path] = _keys_of_aliases(lines)
        return not self._alias_keys[span.path].get(anchor[1], set()) <= {key[1]}

    def _has_sibling(self, key: Span, name: str) -> bool:
        """Whether renaming the key would make a duplicate, of which Kubernetes keeps only one."""
        if key.path not in self._holders:
            self._holders[key.path] = self._holders_of_keys(key.path)
        holder = self._holders[key.path].get(key)
        if holder is None:
            return True  # A template cannot be parsed, so its other keys are not known.
        others = (other for other, node in holder.keys.items() if node.span != key)
        return any(name in (other, intended_field(other), intended_resource(other)) for other in others)

    def _holders_of_keys(self, path: str) -> dict[Span, Mapping]:
        holders: dict[Span, Mapping] = {}
        for cursor in (cursor for root in self._repository.documents(path) for cursor in cursors_below(root)):
            if cursor.key and cursor.parent and isinstance(cursor.parent.node, Mapping):
                holders.setdefault(cursor.key.span, cursor.parent.node)
        return holders


def _key_before(line: str, index: int) -> re.Match[str] | None:
    return _LAST_KEY.search(line, max(index - _LONGEST_KEY, 0), index)


def _keys_of_aliases(lines: list[str]) -> dict[str, set[str]]:
    """For each anchor, the keys whose value is an alias of it. An item of a list has the empty key."""
    keys = defaultdict(set)
    for line in lines:
        for alias in _ALIAS.finditer(line):
            key = _key_before(line, alias.start())
            keys[alias[1]].add(key[1] if key else "")
    return keys
