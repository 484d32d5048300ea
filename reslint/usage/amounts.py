"""Amounts and their units, as measuring tools and spreadsheets write them."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import lru_cache

from reslint.kube.quantity import BINARY_SUFFIXES, KIB
from reslint.usage.series import Malformed, Metric, quote

_DECIMAL_BYTES = {"k": 10**3, "M": 10**6, "G": 10**9, "T": 10**12}
# What each unit is in millicores, bytes or a share. Kubernetes' own suffixes keep their case: `m` is not `M`.
_SUFFIXES: dict[Metric, dict[str, Decimal]] = {
    "cpu": {"n": Decimal("1e-6"), "u": Decimal("1e-3"), "m": Decimal(1)},
    "memory": {
        "m": Decimal("1e-3"),
        **{suffix: Decimal(factor) for suffix, factor in _DECIMAL_BYTES.items()},
        **{suffix: Decimal(1 << bits) for suffix, bits in BINARY_SUFFIXES.items()},
    },
    "throttled": {},
}
UNIT_WORDS: Mapping[Metric, Mapping[str, Decimal]] = {
    "cpu": {
        **dict.fromkeys(("core", "cores"), Decimal(1000)),
        **dict.fromkeys(("m", "milli", "millicore", "millicores", "mcores", "millicpu", "mcpu"), Decimal(1)),
        "nanocores": Decimal("1e-6"),
    },
    "memory": {
        **dict.fromkeys(("b", "byte", "bytes"), Decimal(1)),
        **{f"{suffix.lower()}b": Decimal(factor) for suffix, factor in _DECIMAL_BYTES.items()},
        **{suffix.lower() + b: Decimal(1 << bits) for suffix, bits in BINARY_SUFFIXES.items() for b in ("", "b")},
    },
    "throttled": {
        **dict.fromkeys(("%", "percent", "pct"), Decimal("0.01")),
        **dict.fromkeys(("ratio", "share", "fraction"), Decimal(1)),
    },
}
# What a number alone means to Kubernetes and Prometheus: cores, bytes, a ratio.
BASE_UNIT: Mapping[Metric, Decimal] = {"cpu": Decimal(1000), "memory": Decimal(1), "throttled": Decimal(1)}
NOUNS: Mapping[Metric, str] = {"cpu": "CPU use", "memory": "memory use", "throttled": "share of throttled periods"}
_EXAMPLES: Mapping[Metric, str] = {"cpu": "250m", "memory": "128Mi", "throttled": "0.25 or 25%"}
# Beyond any machine, so a sign of the wrong unit.
_MOST: Mapping[Metric, float] = {"cpu": 4096 * 1000, "memory": 2**48, "throttled": 1.1}
_LEAST_MEMORY = 4 * KIB  # one page

_AMOUNT = re.compile(r"\+?([0-9.,][0-9.,'’\s]{0,40}?(?:[eE][-+]?[0-9]{1,3})?)\s*([A-Za-z%]*)")  # noqa: RUF001
_PLAIN = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_EITHER = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_GROUPED = {
    mark: re.compile(rf"[1-9][0-9]{{0,2}}(?:[{group}'’\s][0-9]{{2,3}})*[{group}'’\s][0-9]{{3}}(?:[{mark}][0-9]*)?")  # noqa: RUF001
    for mark, group in (".,", ",.")
}


def split_amount(text: str) -> tuple[str, str] | None:
    """The number as it is written, and the unit."""
    found = _AMOUNT.fullmatch(text.strip())
    return (found[1], found[2]) if found else None


def _number(written: str, mark: str) -> Decimal | None:
    if _GROUPED[mark].fullmatch(written):
        written = re.sub(f"[^0-9{mark}]", "", written)
    elif mark == "," and "." in written:
        return None
    written = written.replace(mark, ".")
    return Decimal(written) if _PLAIN.fullmatch(written) else None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that the first number that can be read only one way has."""
    for cell in cells:
        if ("," in cell or "." in cell) and (parts := split_amount(cell)):
            marks = [mark for mark in ".," if _number(parts[0], mark) is not None]
            if len(marks) == 1:
                return marks[0]
    return None


@lru_cache(maxsize=16384)
def read_amount(metric: Metric, text: str, unit: Decimal | None = None, mark: str | None = ".") -> float:
    """`unit` is that of a number that has none; `mark` is the decimal mark, if it is known. Raises `Malformed`."""
    written, suffix = split_amount(text) or ("", "")
    if mark is None and "," in written and _EITHER.fullmatch(written):
        plain = written.replace(",", "")
        raise Malformed(f"{quote(text)} can be read two ways: write {plain} or {written.replace(',', '.')}")
    number = _number(written, mark or ".")
    factor = _SUFFIXES[metric].get(suffix) or UNIT_WORDS[metric].get(suffix.lower()) if suffix else unit
    if number is None or (suffix and not factor) or (metric, suffix) == ("cpu", "M"):
        raise Malformed(f"{quote(text)} is not a {NOUNS[metric]} such as {_EXAMPLES[metric]}")
    return plausible(metric, float(number * (factor or BASE_UNIT[metric])), text)


def plausible(metric: Metric, amount: float, text: str) -> float:
    """Raises `Malformed` for what no container can have used."""
    if not 0 <= amount <= _MOST[metric] or (metric == "memory" and 0 < amount < _LEAST_MEMORY):
        unit = {"cpu": "cores", "memory": "bytes", "throttled": "a ratio from 0 to 1"}[metric]
        raise Malformed(f"{quote(text)} cannot be a container's {NOUNS[metric]}: a number with no unit means {unit}")
    # Two rates that are extrapolated apart can give a ratio just above 1.
    return min(amount, 1) if metric == "throttled" else amount
