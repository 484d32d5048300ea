"""Changing files: only the bytes concerned, never half-written, and never over someone else's change."""

import os
import re
import stat
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from reslint.finding import Finding
from reslint.manifest.encoding import detect_encoding, split_lines
from reslint.span import Span
from reslint.workspace.repository import STDIN, Repository, Unreadable
from reslint.workspace.writing import write_atomically

# To a patch, only a newline ends a line.
_PATCH_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class Edit(NamedTuple):
    """Replaces a span, which may be empty. A newline in `text` becomes the file's own line end."""

    span: Span
    text: str


class Change(NamedTuple):
    path: str
    before: bytes
    after: bytes
    edits: int

    def diff(self, shown: str) -> str:
        import difflib

        encoding = detect_encoding(self.before)
        if encoding.codec == "utf-8":  # A patch has to match the byte order mark too.
            encoding = encoding._replace(bom=b"")
        old, new = (_PATCH_LINE.findall(encoding.decode(data)) for data in (self.before, self.after))
        lines = difflib.unified_diff(old, new, _patch_name(f"a/{shown}"), _patch_name(f"b/{shown}"))
        return "".join(line if line[-1] == "\n" else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _patch_name(path: str) -> str:
    """As git writes it: in C's quotes if need be, and ended by a tab if it holds a space."""
    if path.isprintable() and '"' not in path and "\\" not in path:
        return path + "\t" * (" " in path)
    plain = set(range(32, 127)) - set(b'"\\')
    return '"' + "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in os.fsencode(path)) + '"'


def edit_within(span: Span, old: str, new: str, repository: Repository) -> Edit | None:
    """The edit that replaces `old`, if it stands exactly once within an exact span."""
    if span.approximate:
        return None
    narrowed = span.find(old, repository.lines(span.path))
    return Edit(narrowed, new) if narrowed else None


def edit_of_fix(finding: Finding, repository: Repository) -> Edit | None:
    return edit_within(finding.span, finding.fix.old, finding.fix.new, repository) if finding.fix else None


def plan(edits: Iterable[Edit], repository: Repository) -> list[Change]:
    """The new content of each file. Of edits that overlap, the first is made."""
    by_path: dict[str, set[Edit]] = defaultdict(set)
    for edit in edits:
        by_path[edit.span.path].add(edit)
    changes = []
    for path, own in sorted(by_path.items()):
        try:
            before = repository.read_bytes(path)
        except Unreadable:
            continue
        encoding = detect_encoding(before)
        text = encoding.decode(before)
        lines = split_lines(text)
        starts = [0]
        for line in lines:
            starts.append(starts[-1] + len(line))
        newline = lines[0][len(lines[0].rstrip("\r\n")) :] or "\n" if lines else "\n"
        pieces, position, made = [], 0, 0
        for span, new in sorted(own):
            if span.end_line > len(starts):
                continue
            start, end = starts[span.line - 1] + span.column - 1, starts[span.end_line - 1] + span.end_column - 1
            if start >= position:
                pieces += [text[position:start], new.replace("\n", newline)]
                position, made = end, made + 1
        after = encoding.encode("".join(pieces) + text[position:])
        if after != before:
            changes.append(Change(path, before, after, made))
    return changes


def apply(change: Change, repository: Repository) -> str | None:
    """Writes the change, or returns why it was left."""
    if change.path == STDIN:
        return "standard input cannot be changed"
    if repository.leaves(change.path):
        return "it lies outside the repository"
    path = repository.absolute(change.path)
    try:
        with open(path, "rb") as file:
            if file.read() != change.before or repository.has_changed(change.path):
                return "it changed while it was being checked"
        if not os.stat(path).st_mode & stat.S_IWUSR:
            return "it is read-only"
        if os.stat(path).st_nlink > 1:
            return "it has hard links, which replacing it would cut off"
        write_atomically(path, change.after)
    except OSError as error:
        return (error.strerror or "it cannot be written").lower()
    return None
