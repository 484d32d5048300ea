"""CSV with a header, as scripts and spreadsheets write it."""

import csv
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from reslint.usage.amounts import UNIT_WORDS, decimal_mark, read_amount, split_amount
from reslint.usage.series import METRICS, Malformed, MalformedLine, Metric, Owner, Series, quote

_DELIMITERS = ",;\t|"
_TITLE_LINES = 30  # that may stand above the header
_NAMES = {
    **dict.fromkeys(("namespace", "ns"), "namespace"),
    **dict.fromkeys(("workload", "deployment"), "workload"),
    "pod": "pod",
    "container": "container",
    "": "name",
}
_METRIC_WORDS: dict[str, Metric] = {
    **dict.fromkeys(("throttled", "throttling"), "throttled"),
    **dict.fromkeys(("memory", "mem"), "memory"),
    "cpu": "cpu",
}
# A heading with any other word, such as `cpu_request`, is not usage.
_FILLERS = frozenset({"usage", "use", "used", "in", "working", "set", "container", "cpu", "peak", "max"})
_NO_SAMPLE = frozenset({"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"})
_MOST_BARE_CORES = 64
_LEAST_BARE_BYTES = 2**20


class Header(NamedTuple):
    delimiter: str
    line: int
    cells: list[str]


class Column(NamedTuple):
    position: int
    unit: Decimal | None = None


def _meaning(heading: str) -> tuple[str, Decimal | None] | None:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading) if not heading.istitle() else heading
    words = re.findall(r"[a-z0-9]+|%", spaced.lower())
    if words and (name := _NAMES.get("".join(words).removesuffix("name"))):
        return name, None
    metric = next((metric for word, metric in _METRIC_WORDS.items() if word in words), None)
    if metric is None:
        return None
    rest = [word for word in words if word not in _FILLERS and _METRIC_WORDS.get(word) != metric]
    if not rest:
        return metric, None
    unit = UNIT_WORDS[metric].get("".join(rest))
    return (metric, unit) if unit else None


def find_header(lines: Sequence[str]) -> Header | None:
    """The first line that names a pod or a workload, and something more."""
    for number, line in enumerate(lines[:_TITLE_LINES], 1):
        for delimiter in filter(line.__contains__, _DELIMITERS):
            try:
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            except csv.Error:
                continue
            roles = {meaning[0] for meaning in map(_meaning, cells) if meaning}
            if len(roles) > 1 and roles & {"pod", "workload", "name"}:
                return Header(delimiter, number, cells)
    return None


def _columns(cells: Sequence[str]) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    for position, cell in enumerate(cells):
        if meaning := _meaning(cell):
            role, unit = meaning
            if role in columns:
                raise Malformed(f"both {quote(cells[columns[role].position])} and {quote(cell)} give {role}: keep one")
            columns[role] = Column(position, unit)
        elif re.match(r"\W*(cpu|mem)", cell, re.I) and not re.search("req|lim", cell, re.I):
            raise Malformed(f"the column {quote(cell)} is not known: name it like cpu_millicores or memory_mib")
    # As in `kubectl top`, NAME is the container's where there is a POD.
    if name := columns.pop("name", None):
        columns.setdefault("container" if columns.keys() & {"pod", "workload"} else "pod", name)
    if columns.keys().isdisjoint(METRICS):
        raise Malformed("no column is named cpu, memory or throttled")
    return columns


def _rows(lines: Sequence[str], header: Header) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds something, with the line that it starts on."""
    rest = (line + "\n" for line in lines[header.line :])
    reader = csv.reader(rest, delimiter=header.delimiter, skipinitialspace=True, strict=False)
    number = header.line + 1
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            if any(cells) and not cells[0].startswith("#") and not all(set(cell) <= set("-:") for cell in cells):
                yield number, cells
            number = header.line + reader.line_num + 1
    except csv.Error as error:
        raise MalformedLine(number, f"this is not CSV: {error}") from None


def read_table(lines: Sequence[str], header: Header) -> Iterator[Series]:
    """Raises `MalformedLine`."""
    sections: list[tuple[int, list[str], list[tuple[int, list[str]]]]] = [(header.line, header.cells, [])]
    for number, cells in _rows(lines, header):
        # Files that were joined repeat the header, perhaps in another order.
        if any(cell[:3].lower() in ("cpu", "mem", "thr") for cell in cells) and _is_header(cells):
            sections.append((number, cells, []))
        else:
            sections[-1][2].append((number, cells))
    for number, headings, rows in sections:
        try:
            columns = _columns(headings)
            measures = [column.position for role, column in columns.items() if role in METRICS]
            mark = decimal_mark(cell for _, cells in rows for at in measures for cell in cells[at : at + 1])
            shows_cores = "cpu" in columns and any(_shows_cores(cells, columns["cpu"]) for _, cells in rows)
            for number, cells in rows:  # noqa: B007 (it names the line of a fault)
                yield from _row(cells, len(headings), columns, mark, shows_cores)
        except Malformed as error:
            raise MalformedLine(number, str(error)) from None


def _is_header(cells: Sequence[str]) -> bool:
    roles = {meaning[0] for meaning in map(_meaning, cells) if meaning}
    return bool(roles & {"pod", "workload", "name"}) and not roles.isdisjoint(METRICS)


def _shows_cores(cells: Sequence[str], column: Column) -> bool:
    """Beside `250m` or `0.25`, a `2` is two cores. Alone, it could as well be two millicores."""
    number, unit = split_amount("".join(cells[column.position : column.position + 1])) or ("", "")
    return bool(unit) or re.match(r"0?[.,][0-9]*[1-9]", number) is not None


def _row(
    cells: Sequence[str], width: int, columns: dict[str, Column], mark: str | None, shows_cores: bool
) -> Iterator[Series]:
    if len(cells) <= max(column.position for column in columns.values()) or any(cells[width:]):
        raise Malformed(f"the header has {width} columns, and this row has {len(cells)}")
    # Names have no capitals, whatever a spreadsheet makes of them.
    row = {role: cells[at] if role in METRICS else cells[at].lower() for role, (at, _) in columns.items()}
    namespace = row.get("namespace") or None
    if not row.get("pod") and not row.get("workload"):
        if any(cell.lower().rstrip(":") in ("total", "sum") for cell in cells):
            return
        raise Malformed("this row names no pod")
    owner = Owner(namespace, row["pod"]) if row.get("pod") else Owner(namespace, row["workload"], "")
    for metric in METRICS:
        if row.get(metric, "").lower() in _NO_SAMPLE:
            continue
        cell, unit = row[metric], columns[metric].unit
        if unit is None and cell[-1].isdigit():
            _require_plain_unit(metric, cell, mark, shows_cores)
        yield Series(owner, row.get("container") or None, metric, (read_amount(metric, cell, unit, mark),))


def _require_plain_unit(metric: Metric, cell: str, mark: str | None, shows_cores: bool) -> None:
    """A number with no unit is read as Kubernetes would, but only where it can hardly mean anything else."""
    if metric == "throttled" or not split_amount(cell):
        return
    try:
        amount = read_amount(metric, cell, None, mark)
    except Malformed:
        amount = None
    if metric == "cpu" and amount != 0 and not (amount and shows_cores and amount <= _MOST_BARE_CORES * 1000):
        raise Malformed(f"the CPU use {quote(cell)} has no unit: name the column cpu_cores or cpu_millicores")
    if metric == "memory" and amount != 0 and not (amount and amount >= _LEAST_BARE_BYTES):
        raise Malformed(f"the memory use {quote(cell)} has no unit: name the column memory_bytes or memory_mib")
