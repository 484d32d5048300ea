"""The phrases that the formats of `size` share."""

from collections.abc import Iterable

from reslint.kube.quantity import MIB, Quantity
from reslint.kube.resources import CPU
from reslint.phrases import amount, noun
from reslint.reports.size.records import FileChanges, SizedResource, SizedWorkload, SizingProblem, UnmatchedUsage

THIN = "one snapshot is thin evidence: it misses start-up and every peak. Measure over a week before lowering memory"


def used_text(resource: str, used: Quantity) -> str:
    return amount(resource, used if resource == CPU else Quantity.of(used.mebibytes * MIB, "BinarySI"))


def resources_of(workloads: Iterable[SizedWorkload]) -> list[SizedResource]:
    return [resource for sized in workloads for container in sized.containers for resource in container.resources]


def about(problem: SizingProblem) -> str:
    return f"{problem.workload}: {problem}" if problem.workload else str(problem)


def unmatched_name(left: UnmatchedUsage) -> str:
    name = f"{left.namespace}/{left.name}" if left.namespace else left.name
    name = name if left.kind in (None, "Pod") else f"{left.kind} {name}"
    return f"{name} ({left.container})" if left.container else name


def left_alone(changes: FileChanges) -> list[str]:
    """A line that several overlays reach is mentioned once."""
    sentences = (
        f"the {noun(left.resource)} of {left.workload}, container {left.container}: {left.reason}"
        for left in changes.left
    )
    return list(dict.fromkeys(sentences))
