"""Ranges of versions, as Helm and Flux write them. Helm resolves a chart's range itself; this is for the rest."""

import re
from collections.abc import Iterable

from semantic_version import NpmSpec, Version


def _version(text: str) -> Version | None:
    if not re.fullmatch(r"v?[0-9]+(?:\.[0-9]+){0,2}(?:[-+].*)?", text):
        return None
    try:
        return Version.coerce(text.removeprefix("v"))
    except ValueError:
        return None


def satisfies(version: str, wanted: str) -> bool:
    """An empty range takes any version."""
    if not wanted or version.removeprefix("v") == wanted.removeprefix("v"):
        return True
    parsed = _version(version)
    return parsed is not None and any(_is_within(parsed, alternative) for alternative in wanted.split("||"))


def _is_within(version: Version, bounds: str) -> bool:
    # Helm's ranges are npm's, with commas, a `v`, spaces after an operator, and `!=`.
    words = re.sub(r"([<>=~^])\s+", r"\1", re.sub(r"\bv(?=[0-9])", "", bounds)).replace(",", " ").split()
    kept = [word.replace("~>", "~") for word in words if not word.startswith("!=")]
    try:
        is_excluded = any(NpmSpec(word[2:]).match(version) for word in words if word.startswith("!="))
        return not is_excluded and bool(NpmSpec(" ".join(kept) or "*").match(version))
    except (ValueError, AttributeError):  # The library raises the second for a range with a hyphen that is no range.
        return False


def highest(versions: Iterable[str], wanted: str = "") -> str | None:
    parsed = {text: version for text in versions if (version := _version(text)) and satisfies(text, wanted)}
    return max(parsed, key=lambda text: parsed[text], default=None)
