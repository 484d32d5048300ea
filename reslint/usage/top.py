"""The output of `kubectl top pod`: any number of snapshots, with or without `--containers`, `-A` and headers."""

import re
from collections.abc import Iterator, Sequence

from reslint.usage.amounts import read_amount
from reslint.usage.pod_names import is_of_replica_set
from reslint.usage.series import Malformed, MalformedLine, Owner, Series, quote

_WORD = re.compile(r"""[^\s;,"]+""")
_NAME = re.compile(r"[a-z0-9][-a-z0-9.]*")
_CPU = re.compile(r"[0-9.]+[mun]")
_MEMORY = re.compile(r"[0-9.]+[KMGT]i")
_STAMP = re.compile(r"\[?[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T_][0-9][-0-9:.+Z]*)?\]?|[0-9]{2}:[0-9:.+Z-]+\]?|[0-9]{10}")
# What a loop or kubectl itself prints between snapshots: a rule, a comment, a date, an empty answer.
_BETWEEN = re.compile(r"^[-=_*\s;,]*$|^\s*#|^No resources found|[0-9]:[0-9]{2}\b|^[-0-9]{10}\s*$")

Columns = tuple[str, ...]
_HEADERS: dict[Columns, Columns] = {
    ("NAME",): ("pod",),
    ("POD", "NAME"): ("pod", "container"),
    ("POD", "CONTAINER"): ("pod", "container"),
    ("NAMESPACE", "NAME"): ("namespace", "pod"),
    ("NAMESPACE", "POD", "NAME"): ("namespace", "pod", "container"),
    ("NAMESPACE", "POD", "CONTAINER"): ("namespace", "pod", "container"),
}


def _words(line: str) -> list[str]:
    words = _WORD.findall(line)
    while len(words) > 3 and _STAMP.fullmatch(words[0]):
        del words[0]
    return words


def _header(words: Sequence[str]) -> Columns | None:
    upper = [word.upper() for word in words]
    if "CPU(CORES)" not in upper:
        return None
    if "CPU%" in upper or "CPU(%)" in upper:
        raise Malformed("this is the usage of nodes; export that of pods, with `kubectl top pod --containers`")
    names = tuple(upper[: upper.index("CPU(CORES)")])
    if names not in _HEADERS:
        raise Malformed(f"`kubectl top pod` has no columns {quote(' '.join(names))}")
    return _HEADERS[names]


def _has_amount(words: Sequence[str]) -> bool:
    return any(_CPU.fullmatch(word) or _MEMORY.fullmatch(word) for word in words)


def is_top(lines: Sequence[str]) -> bool:
    return any("CPU(cores)" in line or _has_amount(_words(line)) for line in lines)


def _without_header(rows: Sequence[Sequence[str]]) -> dict[int, Columns]:
    """By the count of names. Two are a pod and a container, unless only the second is ever a pod's name."""
    pairs = [words for words in rows if len(_split(words)[0]) == 2]
    is_second = any(is_of_replica_set(w[1]) for w in pairs) and not any(is_of_replica_set(w[0]) for w in pairs)
    two = ("namespace", "pod") if is_second else ("pod", "container")
    return {1: ("pod",), 2: two, 3: ("namespace", "pod", "container")}


def _split(words: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    """The names, and the CPU and memory. `--show-swap` adds a last column."""
    has_swap = len(words) > 3 and _CPU.fullmatch(words[-3]) and _MEMORY.fullmatch(words[-2])
    end = len(words) - bool(has_swap)
    return words[: max(end - 2, 0)], words[max(end - 2, 0) : end]


def read_top(text: str) -> Iterator[Series]:
    """Raises `MalformedLine`."""
    lines = text.split("\n")
    rows = list(map(_words, lines))
    first_header = next((index for index, line in enumerate(lines) if "CPU(CORES)" in line.upper()), 0)
    layouts = _without_header(rows[: first_header or None] if "CPU(CORES)" not in lines[0].upper() else ())
    is_sum = False
    for index, (line, words) in enumerate(zip(lines, rows, strict=True)):
        follows_rule, is_sum = is_sum, line.strip().startswith("___")
        is_prose = not _has_amount(words) and (index < first_header or _BETWEEN.search(line))
        try:
            if header := None if line.lstrip().startswith("#") else _header(words):
                layouts = {len(header): header}
            elif not (is_prose or line.lstrip().startswith("#") or (follows_rule and _CPU.fullmatch(words[0]))):
                yield from _row(words, layouts, line)
        except Malformed as error:
            raise MalformedLine(index + 1, str(error)) from None


def _row(words: Sequence[str], layouts: dict[int, Columns], line: str) -> Iterator[Series]:
    names, amounts = _split(words)
    if len(names) not in layouts or not all(map(_NAME.fullmatch, names)):
        columns = next(iter(layouts.values())) if len(layouts) == 1 else ("pod", "container")
        raise Malformed(f"expected {', '.join(columns)}, CPU and memory, and found {quote(line)}")
    named = dict(zip(layouts[len(names)], names, strict=True))
    cpu, memory = amounts
    for amount, example in ((cpu, "250m"), (memory, "128Mi")):
        if amount[-1].isdigit() and amount != "0":
            raise Malformed(f"{quote(amount)} has no unit, and `kubectl top` prints one, as in {example}")
    owner = Owner(named.get("namespace"), named["pod"])
    yield Series(owner, named.get("container"), "cpu", (read_amount("cpu", cpu),))
    yield Series(owner, named.get("container"), "memory", (read_amount("memory", memory),))
