"""What the runtimes have in common: settings, and what follows from them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reslint.runtimes.phrase import Origin, Phrase
from reslint.runtimes.process import Launch

# The share of the memory limit that advice gives to a heap. It is a rule of thumb.
ADVISED_PERCENT = 75
# Anything else in a value is a sign of a template, or of text that is not known.
_LITERAL = re.compile(r"[\w\s.,:;=+'\"-]*%?", re.ASCII)


class Setting(NamedTuple):
    name: str  # such as "-Xmx" or "GOMEMLIMIT"
    value: Phrase
    # The name and the value together. A variable has none.
    flag: Phrase | None = None
    assumes: tuple[str, ...] = ()

    @staticmethod
    def of_variable(launch: Launch, name: str, runs: str) -> "Setting | None":
        """A variable that is set and not empty. `runs` is what reads it, such as "a JVM"."""
        value = launch.variables.get(name)
        return Setting(name, value, None, if_in_bulk(launch, value, runs)) if value and value.text else None

    @staticmethod
    def of_pair(name: Phrase, value: Phrase, assumes: tuple[str, ...] = ()) -> "Setting":
        """A flag of two words."""
        return Setting(name.text, value, Phrase.join([name, name.replaced(" "), value]), assumes)

    @property
    def text(self) -> str:
        return self.value.text

    @property
    def origin(self) -> Origin:
        return self.value.origin

    @property
    def is_literal(self) -> bool:
        return _LITERAL.fullmatch(self.text) is not None

    @property
    def written(self) -> str:
        return self.flag.written() if self.flag else f"{self.name}={self.value.written()}"

    @property
    def word(self) -> str:
        """The text that marks it in its scalar: the flag, or else the value, if that stands there once."""
        source = self.origin.source
        words = (phrase.written(source) for phrase in (self.flag, self.value) if phrase)
        return next((word for word in words if word and source.value.count(word) == 1), "")


class Size(NamedTuple):
    """How far a runtime lets its memory grow."""

    runtime: str
    pool: str  # such as "the JVM's heap"
    setting: Setting
    bytes: int
    # A setting that would fit the limit.
    instead: str = ""
    # Why the size is not what it seems.
    remark: str = ""
    # The runtime counts nearly all of its memory in it, so it may be as large as the limit.
    is_total: bool = False
    # No setting takes effect; `setting` is then the program, or the setting that is ignored.
    is_default: bool = False


class Threads(NamedTuple):
    setting: Setting
    number: int
    noun: str = "threads"


class Mistake(NamedTuple):
    setting: Setting
    problem: str  # completes a sentence that starts with the setting
    advice: str = ""
    # The value that was probably meant, and whether it can mean nothing else.
    meant: str = ""
    is_plain: bool = False
    # The value is well formed, and wrong for another reason.
    parses: bool = False


Fact = Size | Threads | Mistake
Facts = Iterator[Fact]


def if_in_bulk(launch: Launch, value: Phrase, runs: str) -> tuple[str, ...]:
    return (f"the container runs {runs}",) if value.origin.in_bulk and not launch.program else ()


def advised(limit: int | None, percent: int = ADVISED_PERCENT) -> int:
    """In MiB."""
    return max((limit or 0) * percent // 100 >> 20, 1)
