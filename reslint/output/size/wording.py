"""The sentences of `size`, and its diff."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reslint.phrases import counted, noun
from reslint.sizing.model import Problem
from reslint.sizing.recommend import Resize
from reslint.sizing.report import SizeReport
from reslint.workspace.repository import Repository

if TYPE_CHECKING:
    from reslint.sizing.rewrite import Rewrite

THIN = "one snapshot is thin evidence: it misses start-up and every peak. Measure over a week before lowering memory"


def is_thin(resize: Resize) -> bool:
    return resize.resource in resize.measured.thin


def samples(resize: Resize) -> int:
    return len(getattr(resize.measured, resize.resource))


def about(problem: Problem) -> str:
    return f"{problem.admitted.ref}: {problem}" if problem.admitted else str(problem)


def left_alone(rewritten: "Rewrite") -> Iterator[str]:
    """Once for a line that several overlays reach."""
    sentences = (
        f"the {noun(resize.resource)} of {resize.admitted.ref._replace(container=resize.container)}: {reason}"
        for resize, reason in rewritten.left.items()
    )
    return iter(dict.fromkeys(sentences))


def patch(rewritten: "Rewrite", repository: Repository) -> str:
    return "".join(change.diff(repository.shown(change.path)) for change in rewritten.changes)


def diff_notices(report: SizeReport, rewritten: "Rewrite") -> Iterator[str]:
    """What the diff alone would hide."""
    made = set(rewritten.made)
    for sized in report.workloads:
        if not made.isdisjoint(sized.resizes):
            remarks = [*(effect.message for effect in sized.effects), *(p for p in sized.problems if not p.blocks)]
            yield from (f"{sized.admitted.ref}: {remark}" for remark in remarks)
    yield from (f"left {sentence}" for sentence in left_alone(rewritten))
    if any(map(is_thin, made)):
        yield THIN
    if report.unmatched:
        count = len({left.owner for left in report.unmatched})
        yield f"usage of {counted(count, 'pod')} was not matched; run without --diff to see why"
    if not rewritten.changes:
        yield "there is nothing to change"
