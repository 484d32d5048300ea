"""`--baseline` and `--write-baseline`."""

import os

from reslint.commands.terminal import emit, notice
from reslint.engine import baseline
from reslint.engine.analysis import Analysis
from reslint.engine.report import Report
from reslint.engine.selection import Selection
from reslint.output.printout import Printout
from reslint.phrases import counted
from reslint.settings import Settings
from reslint.workspace.repository import STDIN

_MOST_NAMED = 20


def _rules_run(analysis: Analysis) -> set[str]:
    selection = Selection(analysis)
    return selection.conclusive(selection.anywhere())


def _home(report: Report, settings: Settings) -> str:
    """What paths in the file are relative to. Outside git, a config keeps that the same from every folder."""
    repository = report.repository
    return repository.root if repository.is_git else settings.config_folder or repository.root


def _rebased(entries: list[baseline.Entry], old: str, new: str) -> list[baseline.Entry]:
    def move(path: str) -> str:
        return path if path == STDIN else os.path.relpath(os.path.join(old, path), new).replace(os.sep, "/")

    return entries if old == new else [entry._replace(path=move(entry.path)) for entry in entries]


def apply_baseline(report: Report, analysis: Analysis, path: str) -> Report:
    entries = _rebased(baseline.read(path), _home(report, analysis.settings), report.repository.root)
    report, unused = baseline.subtract(report, entries)
    return report._replace(stale=tuple(map(str, filter(baseline.was_judged(report, _rules_run(analysis)), unused))))


def mention_stale(report: Report, path: str) -> None:
    for entry in report.stale[:_MOST_NAMED]:
        notice(f"stale in the baseline, no longer found: {entry}")
    notice(f"`--write-baseline {os.path.relpath(path)}` drops what is stale ({len(report.stale):,} in all)")


def write_baseline(report: Report, analysis: Analysis, path: str) -> Report:
    """Entries on files and rules that this run did not judge are kept."""
    current = baseline.entries_of(report.occurrences)
    is_judged, found = baseline.was_judged(report, _rules_run(analysis)), {entry[:7] for entry in current}
    home, root = _home(report, analysis.settings), report.repository.root
    earlier = _rebased(baseline.read_for_update(path), home, root)
    kept = [entry for entry in earlier if not is_judged(entry) and entry[:7] not in found]
    emit(Printout(baseline.dump(_rebased([*current, *kept], root, home)), "json"), path)
    notice(
        f"{path} now lists {counted(len(report.findings), 'finding')}"
        + (f", and {len(kept):,} from before" if kept else "")
    )
    return baseline.subtract(report, current)[0]
