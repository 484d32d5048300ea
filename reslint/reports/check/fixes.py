"""Computing the patch of `check --diff`."""

from reslint.changes.mending import mend
from reslint.manifest.encoding import detect_encoding
from reslint.project import Project
from reslint.reports.check.build import checker, input_notices
from reslint.reports.check.records import FixesReport


def fixes_report(project: Project, baseline: str | None, since: str | None, unsafe: bool) -> FixesReport:
    check = checker(project, baseline, since)
    mended = mend(project.analysis, check(project.analysis), check, unsafe)
    notices = [*input_notices(project), *mended.notices]
    patches = []
    for change in mended.changes:
        shown = project.repository.shown(change.path)
        patches.append(change.diff(shown))
        if detect_encoding(change.before).codec != "utf-8":
            notices.append(f"{shown} is UTF-16, which a patch cannot change; --fix can")
    fixed = sum(change.edits for change in mended.changes)
    return FixesReport("".join(patches), fixed, len(mended.changes), tuple(notices))
