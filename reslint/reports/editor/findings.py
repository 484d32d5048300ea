"""The findings that lie in one open file."""

from reslint.changes.since import new_findings
from reslint.engine.folding import fold
from reslint.reports.editor.records import FileFindings
from reslint.session import OpenFile


def findings_in(file: OpenFile) -> FileFindings:
    repository = file.project.repository
    result = new_findings(file.project.analysis, file.configuration.baseline)
    names = own_paths(file)
    occurrences = tuple(finding for finding in result.occurrences if finding.span.path in names)
    findings = tuple(fold(occurrences))
    related_lines = {}
    for span in (related.span for finding in findings for related in finding.related):
        if not repository.is_mounted(span.path) and repository.is_file(span.path):
            lines = repository.lines(span.path)
            for number in (span.line, span.end_line):
                related_lines[span.path, number] = lines[number - 1] if number <= len(lines) else ""
    return FileFindings(findings, occurrences, repository.root, related_lines)


def own_paths(file: OpenFile) -> set[str]:
    """A file that was opened through a link may be reported under either name."""
    return {file.path, file.project.repository.real(file.path)}
