"""Numbers and lists of options, as people write them for any runtime."""

import re
from typing import NamedTuple

from reslint.runtimes.phrase import Phrase

_SIZE = re.compile(r"=?([0-9]{1,15})(?:\.([0-9]{1,6}))? ?([kmgt])(i?)b?", re.I | re.ASCII)
_COUNT = re.compile(r"\+?[0-9]{1,18}")
_WORD = re.compile(r"""(?:[^\s"']|"[^"]*"?|'[^']*'?)+""")
_UNQUOTED = re.compile(r"""[^"']+""")


class Meant(NamedTuple):
    bytes: int
    # The unit has an `i`, so it cannot mean powers of 1000.
    is_binary: bool

    def spelt(self, units: tuple[str, ...]) -> str:
        """The size as a whole number and a suffix. `units` are the runtime's suffixes for KiB, MiB and GiB."""
        exact = [power for power in (1, 2, 3) if self.bytes % 1024**power == 0]
        power = max(exact) if exact and (max(exact) > 1 or self.bytes < 2**24) else 2 if self.bytes >> 20 else 1
        return f"{self.bytes // 1024**power}{units[power - 1]}"


def meant_size(text: str) -> Meant | None:
    """What `512Mi`, `1.5g` or `2GB` is meant to say, in powers of 1024."""
    if not (found := _SIZE.fullmatch(text)):
        return None
    whole, fraction, unit, binary = found.groups("")
    bytes_ = int(whole + fraction) * 1024 ** ("kmgt".index(unit.lower()) + 1) // 10 ** len(fraction)
    return Meant(bytes_, bool(binary)) if bytes_ else None


def count(text: str) -> int | None:
    return int(text) if _COUNT.fullmatch(text) else None


def split_options(options: Phrase) -> list[Phrase]:
    """Splits at blanks outside quotes, and drops the quotes."""
    words = options.matches(_WORD)
    if '"' not in options.text and "'" not in options.text:
        return words
    return [Phrase.join(word.matches(_UNQUOTED) or [word[0:0]]) for word in words]
