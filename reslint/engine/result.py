"""What a check leaves behind: plain data, with no hold on the files."""

from collections.abc import Mapping
from typing import NamedTuple

from reslint.engine.folding import fold
from reslint.finding import Finding
from reslint.manifest.flaws import NotReadReason


class CheckResult(NamedTuple):
    # One for each unit that reaches a line. `findings` folds them.
    occurrences: list[Finding]
    files: int = 0
    workloads: int = 0
    # Workloads that are patches or fragments, of which only the values were checked.
    partial: int = 0
    not_checked: int = 0
    # How many of those were not rendered though nothing is wrong with them, by the reason.
    not_rendered: Mapping[NotReadReason, int] = {}
    suppressed: int = 0
    # Known from a baseline or from an earlier commit.
    baselined: int = 0
    fixed: int = 0
    # Entries of the baseline that match nothing any more.
    stale: tuple[str, ...] = ()
    # Files on which there is no full verdict, since they or their renders could not be read.
    unjudged: frozenset[str] = frozenset()
    # reslint itself failed on some input. No suppression or baseline hides that.
    has_fault: bool = False
    # A sentence for each attempt to weaken a locked rule.
    overruled: tuple[str, ...] = ()

    @property
    def findings(self) -> list[Finding]:
        return fold(self.occurrences)
