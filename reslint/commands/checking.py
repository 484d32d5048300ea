"""What `reslint check` does, apart from parsing its options."""

import os
from typing import Literal, NamedTuple

from reslint.commands.inputs import Inputs
from reslint.commands.terminal import emit, wants_colour
from reslint.engine.report import check
from reslint.engine.selection import choose
from reslint.finding import RANK, Level
from reslint.output.formats import render
from reslint.settings import RuleChoice


class CheckRequest(NamedTuple):
    inputs: Inputs
    format: str | None = None
    output: str | None = None
    sarif: str | None = None
    select: tuple[str, ...] = ()
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    fail_on: Level | Literal["never"] | None = None
    baseline: str | None = None
    write_baseline: str | None = None
    since: str | None = None
    fix: bool = False
    diff: bool = False
    unsafe_fixes: bool = False
    usage: tuple[str, ...] = ()


def run_check(request: CheckRequest) -> int:
    flags = RuleChoice(request.select or None, request.extend_select, request.ignore)
    choose([flags])
    settings = request.inputs.settings()._replace(rule_flags=flags, usage=request.usage)
    report = check(request.inputs.analyse(settings))
    is_github = os.environ.get("GITHUB_ACTIONS") == "true" and request.output is None
    format = request.format or ("github" if is_github else "text")
    emit(render(report, format, colour=wants_colour(request.output)), request.output)
    if request.sarif:
        emit(render(report, "sarif"), request.sarif)
    if report.has_fault:
        return 2
    threshold = RANK.get(request.fail_on or settings.fail_on)
    return int(threshold is not None and any(RANK[finding.severity] >= threshold for finding in report.occurrences))
