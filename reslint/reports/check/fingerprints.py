"""Fingerprints for consumers that merge findings whose fingerprints are equal."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from reslint.finding import Finding
from reslint.lazy import LazyModule

if TYPE_CHECKING:
    import hashlib
else:
    hashlib = LazyModule("hashlib")


def unique_fingerprints(findings: Iterable[Finding]) -> Iterator[str]:
    """A hash of each finding's identity. A repeat of an identity also hashes how many came before it."""
    seen: Counter[tuple[str, ...]] = Counter()
    for finding in findings:
        identity = finding.identity
        parts = (*identity, str(seen[identity])) if seen[identity] else identity
        seen[identity] += 1
        yield hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:32]
