"""What `reslint check` does, apart from parsing its options."""

import os
from functools import partial
from typing import Literal, NamedTuple

from reslint.changes.since import new_findings
from reslint.commands.terminal import emit, notice, notices, progress, wants_colour
from reslint.engine.analysis import Analysis
from reslint.engine.report import Report
from reslint.finding import RANK, Level
from reslint.output.check.formats import render
from reslint.project import Project
from reslint.settings import UsageError


class CheckRequest(NamedTuple):
    project: Project
    format: str | None = None
    output: str | None = None
    sarif: str | None = None
    fail_on: Level | Literal["never"] | None = None
    baseline: str | None = None
    no_baseline: bool = False
    write_baseline: str | None = None
    since: str | None = None
    fix: bool = False
    diff: bool = False
    unsafe_fixes: bool = False


def run_check(request: CheckRequest) -> int:
    _refuse_contradictions(request)
    settings, analysis = request.project.settings, request.project.analysis
    if analysis.measurements.unmatched and not any(admitted.usage for admitted in analysis.all_workloads):
        notice("no pod in the usage files matches a workload; `reslint size` lists them")
    report = _report(request, analysis)
    notices(request.project.notices)
    if request.fix or request.diff:
        from reslint.commands import fixing

        recheck = partial(_report, request)
        if request.diff:
            return fixing.show_fixes(analysis, report, recheck, request.unsafe_fixes, request.output)
        report = fixing.fix_all(analysis, report, recheck, request.unsafe_fixes)
    if request.write_baseline:
        from reslint.commands.baselines import write_baseline

        report = write_baseline(report, analysis, request.write_baseline)
    if report.stale:
        from reslint.commands.baselines import mention_stale

        mention_stale(report, request.baseline or settings.baseline or "")
    is_github = os.environ.get("GITHUB_ACTIONS") == "true" and request.output is None
    format = request.format or ("github" if is_github else "text")
    emit(render(report, format, colour=wants_colour(request.output)), request.output)
    if request.sarif:
        emit(render(report, "sarif"), request.sarif)
    if report.has_fault:
        return 2
    threshold = RANK.get(request.fail_on or settings.fail_on)
    return int(threshold is not None and any(RANK[finding.severity] >= threshold for finding in report.occurrences))


def _refuse_contradictions(request: CheckRequest) -> None:
    if request.fix and request.diff:
        raise UsageError("--diff shows what --fix would do: give one of them")
    if request.unsafe_fixes and not (request.fix or request.diff):
        raise UsageError("--unsafe-fixes needs --fix or --diff")
    if request.fix and "-" in request.project.paths:
        raise UsageError("--fix cannot change standard input; --diff shows the fixes")
    if request.diff and (request.sarif or request.format not in (None, "text")):
        raise UsageError("--diff prints a patch and no report, so it cannot go with --format or --sarif")
    if request.baseline and request.no_baseline:
        raise UsageError("--baseline and --no-baseline exclude each other")
    if request.write_baseline and (request.baseline or request.since or request.diff):
        raise UsageError("--write-baseline lists every finding, so it cannot go with --baseline, --since or --diff")


def _report(request: CheckRequest, analysis: Analysis) -> Report:
    baseline = None if request.write_baseline or request.no_baseline else request.baseline or analysis.settings.baseline
    return Report(analysis.repository, *new_findings(analysis, baseline, request.since, progress))
