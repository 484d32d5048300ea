"""The name that was probably meant."""

from collections.abc import Iterable


def closest(name: str, known: Iterable[str], likeness: float = 0.5) -> str | None:
    import difflib

    return next(iter(difflib.get_close_matches(name, list(known), 1, likeness)), None)


def nearest(name: str, known: Iterable[str]) -> str:
    """A suggestion to follow a message on an unknown name, or nothing."""
    meant = closest(name, known)
    return f"; did you mean `{meant}`?" if meant else ""
