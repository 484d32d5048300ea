"""`--fix` and `--diff`."""

from reslint.changes.mending import Check, mend, write_fixes
from reslint.commands.terminal import emit, notice, notices
from reslint.engine.analysis import Analysis
from reslint.engine.report import Report
from reslint.manifest.encoding import detect_encoding
from reslint.output.printout import Printout
from reslint.phrases import counted


def show_fixes(analysis: Analysis, report: Report, check: Check, unsafe: bool, output: str | None) -> int:
    changes, _, left = mend(analysis, report, check, unsafe)
    notices(left)
    text = ""
    for change in changes:
        shown = analysis.repository.shown(change.path)
        text += change.diff(shown)
        if detect_encoding(change.before).codec != "utf-8":
            notice(f"{shown} is UTF-16, which a patch cannot change; --fix can")
    emit(Printout(text, "patch"), output)
    notice(
        f"would fix {counted(sum(change.edits for change in changes), 'finding')} in {counted(len(changes), 'file')}"
    )
    return int(bool(changes))


def fix_all(analysis: Analysis, report: Report, check: Check, unsafe: bool) -> Report:
    """Returns the report on what remains."""
    written = write_fixes(mend(analysis, report, check, unsafe), analysis, check)
    notices(written.notices)
    return written.result
