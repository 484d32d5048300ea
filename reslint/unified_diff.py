"""A patch that `git apply` takes. `difflib` would search for the changes, which takes minutes in a long file."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

# To a patch, only a newline ends a line.
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_CONTEXT = 3


class Stretch(NamedTuple):
    """Some lines of the old text, counted from 0, and the lines of the new text that take their place."""

    old: range
    new: range


def stretches_of(before: str, after: str, replaced: Iterable[tuple[range, range]]) -> tuple[Stretch, ...]:
    """From the offsets of each replaced text and of its replacement, in order, to the lines that they touch."""
    old_ends, new_ends = ([found.start() for found in re.finditer("\n", text)] for text in (before, after))
    stretches: list[Stretch] = []
    for old_offsets, new_offsets in replaced:
        old, new = _touched(old_offsets, old_ends), _touched(new_offsets, new_ends)
        if stretches and old.start < stretches[-1].old.stop:
            last = stretches.pop()
            old, new = range(last.old.start, old.stop), range(last.new.start, new.stop)
        stretches.append(Stretch(old, new))
    # An edit within one line keeps the count of lines, unless it fills or empties what follows the last newline.
    return tuple(one for one in stretches if len(one.old) > 1 or len(one.new) > 1 or one.old.stop > len(old_ends))


def _touched(offsets: range, line_ends: Sequence[int]) -> range:
    return range(bisect_left(line_ends, offsets.start), bisect_left(line_ends, offsets.stop) + 1)


def patch(path: str, hunks: str) -> str:
    return f"--- {_name(f'a/{path}')}\n+++ {_name(f'b/{path}')}\n{hunks}" if hunks else ""


def hunks_of(before: str, after: str, stretches: Sequence[Stretch]) -> str:
    """Outside the `stretches`, which are in order, each old line has to correspond to one new line."""
    old, new = _LINE.findall(before), _LINE.findall(after)
    hunks: list[list[Stretch]] = []
    for changed in _joined(_changed(old, new, stretches)):
        if hunks and changed.old.start - hunks[-1][-1].old.stop <= 2 * _CONTEXT:
            hunks[-1].append(changed)
        else:
            hunks.append([changed])
    lines = (line for hunk in hunks for line in _hunk(old, new, hunk))
    return "".join(line if line[-1] == "\n" else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _changed(old: Sequence[str], new: Sequence[str], stretches: Sequence[Stretch]) -> Iterator[Stretch]:
    position, shift = 0, 0
    for stretch in (*stretches, Stretch(range(len(old), len(old)), range(len(new), len(new)))):
        for line in range(position, stretch.old.start):
            if old[line] != new[line + shift]:
                yield Stretch(range(line, line + 1), range(line + shift, line + shift + 1))
        # A stretch may end after the last line.
        gone = range(stretch.old.start, min(stretch.old.stop, len(old)))
        added = range(stretch.new.start, min(stretch.new.stop, len(new)))
        while gone and added and old[gone[0]] == new[added[0]]:
            gone, added = gone[1:], added[1:]
        while gone and added and old[gone[-1]] == new[added[-1]]:
            gone, added = gone[:-1], added[:-1]
        if gone or added:
            yield Stretch(gone, added)
        position, shift = stretch.old.stop, stretch.new.stop - stretch.old.stop


def _joined(changed: Iterator[Stretch]) -> list[Stretch]:
    """Neighbouring lines become one stretch, so that all removed lines come before the added ones."""
    joined: list[Stretch] = []
    for old, new in changed:
        if joined and joined[-1].old.stop == old.start:
            last = joined.pop()
            old, new = range(last.old.start, old.stop), range(last.new.start, new.stop)
        joined.append(Stretch(old, new))
    return joined


def _hunk(old: Sequence[str], new: Sequence[str], changed: Sequence[Stretch]) -> Iterator[str]:
    first, last = changed[0], changed[-1]
    above, below = min(_CONTEXT, first.old.start), min(_CONTEXT, len(old) - last.old.stop)
    old_lines = _lines(first.old.start - above, last.old.stop + below)
    new_lines = _lines(first.new.start - above, last.new.stop + below)
    yield f"@@ -{old_lines} +{new_lines} @@\n"
    position = first.old.start - above
    for stretch in changed:
        yield from (f" {line}" for line in old[position : stretch.old.start])
        yield from (f"-{old[line]}" for line in stretch.old)
        yield from (f"+{new[line]}" for line in stretch.new)
        position = stretch.old.stop
    yield from (f" {line}" for line in old[position : position + below])


def _lines(start: int, stop: int) -> str:
    count = stop - start
    return str(start + 1) if count == 1 else f"{start + bool(count)},{count}"


def _name(path: str) -> str:
    """As git writes it: in C's quotes if need be, and ended by a tab if it holds a space."""
    if path.isprintable() and '"' not in path and "\\" not in path:
        return path + "\t" * (" " in path)
    plain = set(range(32, 127)) - set(b'"\\')
    return '"' + "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in os.fsencode(path)) + '"'
