"""`--since`: the findings that the merge base had already."""

from reslint.baseline import Entry, entries_of
from reslint.changes.merge_base import export_merge_base
from reslint.engine.report import Report, check
from reslint.settings import Settings
from reslint.sources.loader import Progress


def earlier_entries(report: Report, settings: Settings, ref: str, progress: Progress | None = None) -> list[Entry]:
    repository = report.repository
    with export_merge_base(repository, settings, ref) as export:
        if not report.occurrences:
            return []
        # Only the files that have findings today need their past; and those that are gone, since they may have moved.
        gone = {path for path in export.paths if not repository.exists(path)}
        current = {span.path for finding in report.occurrences for span in (finding.span, *finding.anchors)}
        earlier = check(export.analyse(sorted(gone | current), progress)).occurrences
    return entries_of(f._replace(span=f.span._replace(path="")) if f.span.path in gone else f for f in earlier)
