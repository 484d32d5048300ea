"""The findings of a check, with all that it takes to show them."""

from collections.abc import Mapping
from typing import NamedTuple

from reslint.finding import RANK, Finding
from reslint.span import Span


class CheckCounts(NamedTuple):
    files: int
    workloads: int
    # Workloads that are patches or fragments, of which only the values were checked.
    partial: int
    not_checked: int
    suppressed: int
    # Known from a baseline or from an earlier commit.
    baselined: int
    fixed: int
    # How many of `not_checked` are releases or sources that were not rendered, by the reason, such as "not-fetched".
    not_rendered: Mapping[str, int] = {}


class NewBaseline(NamedTuple):
    """What to write to a baseline's file."""

    text: str
    # How many findings of this run it lists, and how many entries it keeps on what this run did not judge.
    listed: int
    kept: int


class CheckReport(NamedTuple):
    # One for each place, however many units reach it, in the order of their places.
    findings: tuple[Finding, ...]
    # One for each finding. It stays the same while lines shift and values change.
    fingerprints: tuple[str, ...]
    counts: CheckCounts
    # The folder that the paths in the report are relative to.
    root: str
    # The first line of each place that a finding names, by path and line number.
    source_lines: Mapping[tuple[str, int], str]
    # For each finding with a fix, the very characters that the fix replaces.
    fix_spans: Mapping[Finding, Span]
    # For each path that goes through a link within the repository, the file's own path.
    real_paths: Mapping[str, str]
    # Entries of the baseline that match nothing any more.
    stale: tuple[str, ...] = ()
    # Set where one was asked for. The findings are then those that it leaves.
    new_baseline: NewBaseline | None = None
    # reslint itself failed on some input. No suppression or baseline hides that.
    has_fault: bool = False
    notices: tuple[str, ...] = ()
    # A sentence for each locked rule with a finding that fails the run by the `fail-on` of the config that locks it.
    failing_locks: tuple[str, ...] = ()

    def fails(self, fail_on: str) -> bool:
        """Whether some finding is of this level or above. "never" is above every level, but not above a lock."""
        return bool(self.failing_locks) or self.reaches(fail_on)

    def reaches(self, fail_on: str) -> bool:
        return fail_on in RANK and any(RANK[finding.severity] >= RANK[fail_on] for finding in self.findings)


class FixesReport(NamedTuple):
    """The fixes that could be made."""

    # A unified diff, with paths relative to the working directory.
    patch: str
    findings: int
    files: int
    notices: tuple[str, ...]
