"""Rules on what a container's runtime asks for."""

from collections.abc import Iterator

from reslint.finding import Finding
from reslint.sources.applied import Applied


def heap_too_large(applied: Applied) -> Iterator[Finding]:
    yield from ()


def invalid_runtime_setting(applied: Applied) -> Iterator[Finding]:
    yield from ()


def jvm_default_heap(applied: Applied) -> Iterator[Finding]:
    yield from ()


def stated_throttling(applied: Applied, threads_per_core: float) -> Iterator[Finding]:
    yield from ()
