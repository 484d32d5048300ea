"""What every reader of a usage file gives."""

from typing import Literal, NamedTuple

Metric = Literal["cpu", "memory", "throttled"]
METRICS: tuple[Metric, ...] = ("cpu", "memory", "throttled")


class Owner(NamedTuple):
    """What was measured: a pod, or all the pods of a workload."""

    namespace: str | None
    name: str
    # None for a pod. For a workload its kind, or "" where the file does not give it.
    kind: str | None = None

    def __str__(self) -> str:
        name = f"{self.namespace}/{self.name}" if self.namespace else self.name
        return f"{self.kind} {name}" if self.kind else name


class Series(NamedTuple):
    owner: Owner
    # None for the sum of a pod's containers.
    container: str | None
    metric: Metric
    # Millicores, bytes, or a share from 0 to 1.
    values: tuple[float, ...]
    # A VerticalPodAutoscaler's target, and not a measurement.
    estimated: bool = False


class Malformed(Exception):
    """Something that cannot be read. The reader that catches it knows the line."""


class MalformedLine(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(line, problem)
        self.line = line
        self.problem = problem


def quote(text: str) -> str:
    text = " ".join(text.split())
    return f"`{text[:50]}…`" if len(text) > 50 else f"`{text}`"
