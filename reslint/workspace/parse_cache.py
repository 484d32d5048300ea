"""What was made from the text of files, kept so that asking again costs only a read."""

from collections.abc import Callable, Hashable
from typing import TypeVar, cast

T = TypeVar("T")


class ParseCache:
    """Holds one result for each key, and gives it out only for the text that it was made from.

    A key names the file and whatever else the result depends on. Results are shared, so nobody may change them.
    """

    def __init__(self) -> None:
        self._results: dict[Hashable, tuple[tuple[int, int], object]] = {}

    def recall(self, key: Hashable, text: str) -> object | None:
        fingerprint, result = self._results.get(key, (None, None))
        return result if fingerprint == _fingerprint(text) else None

    def keep(self, key: Hashable, text: str, result: object) -> None:
        self._results[key] = _fingerprint(text), result

    def get(self, key: Hashable, text: str, make: Callable[[], T]) -> T:
        result = self.recall(key, text)
        if result is None:
            result = make()
            self.keep(key, text, result)
        return cast(T, result)


def _fingerprint(text: str) -> tuple[int, int]:
    # Python's hash of a string is 64 bits of SipHash. Keeping the text itself would double a run's memory.
    return len(text), hash(text)
