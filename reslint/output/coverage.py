"""Saying what a view had to leave out."""

from collections.abc import Iterator

from reslint.output.paths import shown
from reslint.phrases import listing_of_some
from reslint.reports.records import Coverage


def coverage_notices(coverage: Coverage) -> Iterator[str]:
    yield from coverage.notices
    for span, cause in coverage.not_checked:
        yield f"left out {shown(coverage.root, span.path)}:{span.line}: {cause}"
    if names := [f"{one.kind} {one.name}" for one in coverage.without_pods]:
        yield f"left out {listing_of_some(names, 4)}, whose pods are not written out in the repository"
