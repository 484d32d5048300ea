"""The report of `reslint fetch`."""

from typing import Literal, NamedTuple


class FetchedItem(NamedTuple):
    kind: Literal["chart", "git", "file"]
    # Without any password in it.
    address: str
    # As the repository asks for it: a version, a range, a ref, or nothing.
    version: str
    # "stored" if the store had it already.
    outcome: Literal["fetched", "stored", "failed"]
    why: str | None


class FetchReport(NamedTuple):
    store: str
    items: tuple[FetchedItem, ...]
    notices: tuple[str, ...] = ()

    @property
    def failures(self) -> list[FetchedItem]:
        return [item for item in self.items if item.outcome == "failed"]
