"""`--fix` and `--diff`."""

from collections.abc import Callable

from reslint import edits
from reslint.checks.wording import counted
from reslint.commands.terminal import emit_bytes, notice
from reslint.engine.report import Report

# One fix can uncover another, as a key that is spelt right brings its values into play.
_MOST_PASSES = 5


def _changes(report: Report, unsafe: bool) -> list[edits.Change]:
    wanted = (finding for finding in report.findings if finding.fix and (finding.fix.safe or unsafe))
    return edits.plan(
        filter(None, (edits.edit_of_fix(finding, report.repository) for finding in wanted)), report.repository
    )


def show_fixes(report: Report, unsafe: bool, output: str | None) -> int:
    changes = _changes(report, unsafe)
    text = "".join(change.diff(report.repository.shown(change.path)) for change in changes)
    emit_bytes(text.encode(errors="surrogateescape"), output)
    notice(
        f"would fix {counted(sum(change.edits for change in changes), 'finding')} in {counted(len(changes), 'file')}"
    )
    return int(bool(changes))


def fix_all(check: Callable[[], Report], unsafe: bool) -> Report:
    """Fixes until nothing is left to fix, and returns the report on what remains."""
    fixed, left = 0, set()
    report = check()
    for _ in range(_MOST_PASSES):
        before = fixed
        for change in _changes(report, unsafe):
            if change.path in left:
                continue
            if reason := edits.apply(change, report.repository):
                left.add(change.path)
                notice(f"{report.repository.shown(change.path)} was not fixed: {reason}")
            else:
                fixed += change.edits
        if fixed == before:
            break
        report = check()
    return report._replace(fixed=fixed)
