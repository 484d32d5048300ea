"""Which fields the fixes of `check` are meant to change."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from reslint.changes.differences import Difference
from reslint.changes.preview import ComparedSource, text_of
from reslint.changes.side_effects import Intent
from reslint.edits import Edit, edit_within
from reslint.engine.analysis import Analysis
from reslint.finding import Finding
from reslint.kube.resources import SIDES
from reslint.manifest.cursors import Cursor, cursors_below, root_cursors
from reslint.manifest.nodes import NodePath
from reslint.span import Span


class FixedField(NamedTuple):
    """A field by its last two keys, so that it stands for the same mistake in every container and overlay."""

    keys: NodePath
    # The corrected value. It is None where the key itself is renamed, which moves everything below it.
    text: str | None


class FixIntent(Intent[Edit]):
    """Each proposal is one edit, however many findings ask for it."""

    def __init__(self, analysis: Analysis, findings: Iterable[Finding]) -> None:
        self._repository = analysis.repository
        self._sources = {source.path: source for unit in analysis.units for source in unit.sources}
        self._cursors: dict[str, dict[Span, list[Cursor]]] = {}
        self.findings: dict[Edit, list[Finding]] = defaultdict(list)
        for finding in findings:
            fix = finding.fix or finding.shared_fix
            if fix and (edit := edit_within(finding.span, fix.old, fix.new, self._repository)):
                self.findings[edit].append(finding)
        self._fields: dict[str, dict[Edit, set[FixedField]]] = defaultdict(dict)
        for edit, own in self.findings.items():
            self._fields[edit.span.path][edit] = {field for finding in own for field in self._fields_of(finding)}

    def edits(self, proposals: Sequence[Edit]) -> Iterator[tuple[Edit, list[Edit]]]:
        return ((edit, [edit]) for edit in proposals)

    def unintended(self, proposals: frozenset[Edit], source: ComparedSource) -> Iterator[Difference]:
        texts: dict[NodePath, set[str | None]] = defaultdict(set)
        for path in source.edited:
            for edit, fields in self._fields[path].items():
                for field in fields if edit in proposals else ():
                    texts[field.keys].add(field.text)
        for difference in source.differences:
            names = difference.names
            is_moved = any(None in texts.get(_last_keys(names[:end]), ()) for end in range(1, len(names) + 1))
            if not is_moved and not any(_gains_once(difference, text) for text in texts.get(_last_keys(names), ())):
                yield difference

    def _fields_of(self, finding: Finding) -> Iterator[FixedField]:
        fix = finding.fix or finding.shared_fix
        cursors = self._cursors_at(finding.origin) if finding.origin else []
        if not fix or not cursors:
            return
        # Aliases share one place, and only the finding's field tells which of them is at fault.
        cursor = max(cursors, key=lambda one: _likeness(one.names(), finding.fields))
        names = cursor.names()
        if cursor.key and cursor.key.span == finding.origin:
            # A chart's values may call a block anything that the render calls `resources`.
            for parent in (names[-2:-1], *([("resources",)] if fix.new in SIDES else [])):
                yield from (FixedField(_last_keys((*parent, key)), None) for key in (fix.old, fix.new))
        else:
            yield FixedField(_last_keys(names), fix.new.strip('"'))

    def _cursors_at(self, span: Span) -> list[Cursor]:
        if span.path not in self._cursors:
            source = self._sources.get(span.path)
            text = text_of(source, self._repository) if source else self._repository.text_or_empty(span.path)
            index = self._cursors[span.path] = defaultdict(list)
            for cursor in (cursor for root in root_cursors(text, span.path) for cursor in cursors_below(root)):
                index[cursor.place].append(cursor)
                if cursor.key and cursor.key.span != cursor.place:
                    index[cursor.key.span].append(cursor)
        return self._cursors[span.path].get(span, [])


def _last_keys(names: NodePath) -> NodePath:
    """A request and a limit count as one field, since a wrong unit is as wrong in either."""
    return tuple(SIDES[0] if name in SIDES else name for name in names[-2:])


def _likeness(names: NodePath, fields: Sequence[str]) -> int:
    words = {word for field in fields for word in (field, *field.split("."))}
    return sum(str(name).removeprefix("=") in words for name in names[-2:])


def _gains_once(difference: Difference, text: str | None) -> bool:
    """A template may put one value twice into a command line, and the fix is meant for one of them."""
    return text is not None and 0 < difference.new_text.count(text) <= difference.old_text.count(text) + 1
