"""Rules on measured usage."""

from collections.abc import Iterator

from reslint.checks.runtimes import stated_throttling
from reslint.finding import Finding
from reslint.sources.applied import Applied


def under_provisioned(applied: Applied) -> Iterator[Finding]:
    yield from ()


def over_provisioned(applied: Applied) -> Iterator[Finding]:
    yield from ()


def cpu_throttling(
    applied: Applied, *, threads_per_core: float = 4, throttled_percent: float = 25
) -> Iterator[Finding]:
    yield from stated_throttling(applied, threads_per_core)
