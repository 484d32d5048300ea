"""The findings, the workloads and the possible edits of one open file."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from reslint.finding import Finding
from reslint.reports.explain.records import ExplainedWorkload
from reslint.span import Span


class FileFindings(NamedTuple):
    findings: tuple[Finding, ...]
    # The same before they were folded: one for each overlay or values file that reaches a line.
    occurrences: tuple[Finding, ...]
    # The folder that paths are relative to.
    root: str
    # The text of each line on which a related place starts or ends, by path and line number.
    # A place that no editor could open, as in a fetched chart, has none.
    related_lines: Mapping[tuple[str, int], str]


class Mention(NamedTuple):
    """A place in the file that stands for a workload, for one of its containers, or for one of their quantities."""

    span: Span
    workload: ExplainedWorkload
    # None for the workload itself, and for a quantity at pod level.
    container: str | None = None
    resource: str | None = None
    # The quantity is not the workload's own: a LimitRange or an injector supplies it.
    is_default: bool = False


class Outline(NamedTuple):
    mentions: tuple[Mention, ...]
    root: str
    # How many busy threads the effect of a CPU limit is worked out for.
    threads: int


class Remedy(NamedTuple):
    """Replace a span of the file, which may be empty, by some text."""

    kind: Literal["fix", "unsafe-fix", "suppression"]
    span: Span
    text: str
