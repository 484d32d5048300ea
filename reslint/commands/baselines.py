"""`--baseline` and `--write-baseline`."""

import os

from reslint.commands.terminal import emit, notice
from reslint.engine.analysis import Analysis
from reslint.engine.known import updated_baseline
from reslint.engine.report import Report
from reslint.engine.result import CheckResult
from reslint.output.printout import Printout
from reslint.phrases import counted

_MOST_NAMED = 20


def mention_stale(report: Report, path: str) -> None:
    for entry in report.stale[:_MOST_NAMED]:
        notice(f"stale in the baseline, no longer found: {entry}")
    notice(f"`--write-baseline {os.path.relpath(path)}` drops what is stale ({len(report.stale):,} in all)")


def write_baseline(report: Report, analysis: Analysis, path: str) -> Report:
    update = updated_baseline(CheckResult(*report[1:]), analysis, path)
    emit(Printout(update.text, "json"), path)
    notice(
        f"{path} now lists {counted(update.listed, 'finding')}"
        + (f", and {update.kept:,} from before" if update.kept else "")
    )
    return Report(analysis.repository, *update.result)
