"""Rules on pods against the nodes that are given."""

from collections.abc import Iterator

from reslint.finding import Finding
from reslint.sources.applied import Applied


def does_not_fit_node(applied: Applied) -> Iterator[Finding]:
    yield from ()
