"""`--fix` and `--diff`."""

from reslint import edits
from reslint.changes.mending import Mended, Recheck, mend
from reslint.commands.terminal import emit, notice
from reslint.engine.report import Report
from reslint.manifest.encoding import detect_encoding
from reslint.output.printout import Printout
from reslint.phrases import counted


def _mend(report: Report, recheck: Recheck, unsafe: bool) -> Mended:
    mended = mend(report, recheck, unsafe)
    for (path, about), error in mended.held.items():
        where = report.repository.shown(path) + (f" ({about})" if str(about) else "")
        notice(f"{where} is left for --unsafe-fixes: the fix would lead to {error.rule}: {error.message}")
    return mended


def show_fixes(report: Report, recheck: Recheck, unsafe: bool, output: str | None) -> int:
    changes = _mend(report, recheck, unsafe).changes
    text = ""
    for change in changes:
        shown = report.repository.shown(change.path)
        text += change.diff(shown)
        if detect_encoding(change.before).codec != "utf-8":
            notice(f"{shown} is UTF-16, which a patch cannot change; --fix can")
    emit(Printout(text, "patch"), output)
    notice(
        f"would fix {counted(sum(change.edits for change in changes), 'finding')} in {counted(len(changes), 'file')}"
    )
    return int(bool(changes))


def fix_all(report: Report, recheck: Recheck, unsafe: bool) -> Report:
    """Writes each file once, and returns the report on what remains."""
    changes, remaining, _ = _mend(report, recheck, unsafe)
    written = []
    for change in changes:
        if reason := edits.apply(change, report.repository):
            notice(f"{report.repository.shown(change.path)} was not fixed: {reason}")
        else:
            written.append(change)
    if len(written) < len(changes):
        remaining = recheck({})
    return remaining._replace(fixed=sum(change.edits for change in written))
