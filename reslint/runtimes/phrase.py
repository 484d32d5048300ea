"""Text that remembers, for each character, the scalar in which it is written."""

import re
from collections.abc import Iterable
from itertools import chain, groupby
from typing import NamedTuple

from reslint.kube.pod import ResourceFieldRef
from reslint.span import Text

# Stands for text that only the image, a Secret or the running script knows.
UNKNOWN = "\ufffc"
# Linux starts no process with a longer argument or variable.
LONGEST = 128 * 1024


class Origin(NamedTuple):
    source: Text
    # The variable or the ConfigMap's key whose value the scalar is.
    name: str = ""
    # It comes through `envFrom`, which hands a container every key, whether meant for it or not.
    in_bulk: bool = False
    # Set for a number that the downward API computes from a request or a limit.
    field: ResourceFieldRef | None = None
    # The `$(NAME)` that inserts such a number, which messages show in its place.
    reference: str = ""


class Phrase:
    __slots__ = ("origins", "text")

    def __init__(self, text: str = "", origins: tuple[Origin, ...] = ()) -> None:
        self.text = text
        # An empty phrase may keep one origin, so that there is a place to report it at.
        self.origins = origins

    @staticmethod
    def of(text: str, origin: Origin) -> "Phrase":
        text = text if len(text) <= LONGEST else UNKNOWN
        return Phrase(text, (origin,) * (len(text) or 1))

    @staticmethod
    def join(phrases: Iterable["Phrase"]) -> "Phrase":
        parts = list(phrases)
        filled = [part for part in parts if part.text] or parts[:1]
        if len(filled) == 1:
            return filled[0]
        return Phrase("".join(p.text for p in filled), tuple(chain.from_iterable(p.origins for p in filled)))

    def __getitem__(self, part: slice) -> "Phrase":
        return Phrase(self.text[part], self.origins[part] or self.origins[-1:])

    def __repr__(self) -> str:
        return f"Phrase({self.text!r})"

    @property
    def origin(self) -> Origin:
        return self.origins[0]

    @property
    def basename(self) -> str:
        return self.text.rpartition("/")[2]

    def replaced(self, text: str) -> "Phrase":
        """A phrase with other text, which is reported at the place of this one."""
        return Phrase.of(text, self.origin)

    def matches(self, pattern: re.Pattern[str]) -> list["Phrase"]:
        return [self[found.start() : found.end()] for found in pattern.finditer(self.text)]

    def written(self, within: Text | None = None) -> str:
        """The text as the manifest has it, with `$(NAME)` in place of each number from the downward API.

        With `within`, only the characters that come from that YAML string are returned.
        """
        pieces, start = [], 0
        for origin, run in groupby(self.origins):
            end = start + len(list(run))
            if within in (None, origin.source):
                pieces.append(origin.reference or self.text[start:end])
            start = end
        return "".join(pieces)


class Expander:
    """Inserts the values of variables, within a budget of characters.

    Without the budget, a chain of variables that each hold the previous one twice would grow without bound.
    """

    def __init__(self) -> None:
        self._left = 4 * LONGEST

    def spend(self, characters: int) -> bool:
        if characters > self._left:
            return False
        self._left -= characters
        return True

    def insert(self, value: Phrase | None, reference: Phrase) -> Phrase:
        if value is None or not self.spend(len(value.text)):
            return reference.replaced(UNKNOWN)
        if value.origin.field and not value.origin.reference:
            return Phrase.of(value.text, reference.origin._replace(field=value.origin.field, reference=reference.text))
        return value
