"""`plan` as Markdown."""

from collections.abc import Iterable, Iterator

from reslint.kube.resources import COMPUTE
from reslint.output.costs import money
from reslint.output.escape import markdown
from reslint.output.markdown_table import table
from reslint.output.plan import words
from reslint.output.printout import Printout
from reslint.reports.plan.records import EnvironmentPlan, PlanReport
from reslint.reports.records import Quantities


def render_markdown(report: PlanReport) -> Printout:
    lines = [line for environment in report.environments for line in _environment(report, environment)]
    return Printout("\n".join([*lines, words.SPREADS if lines else words.NOTHING, ""]), "text")


def _fills(requests: Quantities, allocatable: Quantities) -> Iterator[str]:
    return (f"{words.part(requests, allocatable, resource):.0%}" for resource in COMPUTE)


def _cost(cost: float | None) -> str:
    return "" if cost is None else money(cost)


def _bullets(sentences: Iterable[str]) -> list[str]:
    return [*(f"- {markdown(sentence)}" for sentence in sentences), ""]


def _environment(report: PlanReport, environment: EnvironmentPlan) -> Iterator[str]:
    steady = environment.scenarios["steady"]
    yield from (f"**{markdown(words.headline(report, environment))}**", "")
    for heading, lines in words.unplaced(environment):
        yield from (heading, "", *_bullets(lines))
    in_use = list(words.pools_in_use(environment))
    rows = [
        (
            words.pool_title(list(pools.values())),
            name,
            f"{len(pool.nodes):,}",
            f"{pool.at_least:,}",
            *_fills(pool.requests, pool.allocatable),
            _cost(pool.cost),
        )
        for pools in in_use
        for name, pool in pools.items()
    ]
    yield from table(("Pool", "Scenario", "Nodes", "At least", "CPU", "Memory", "A month"), rows)
    remarks = [f"{pool.name}: {words.pool_remark(pool)}" for pool in steady.pools if pool.nodes]
    yield from _bullets([*remarks, *words.survival(steady)])
    candidates = [
        (one.name, f"{one.nodes:,}", *_fills(one.requests, one.allocatable), _cost(one.cost), f"{one.unplaced:,}")
        for one in steady.candidates
    ]
    yield from table(("Candidate", "Nodes", "CPU", "Memory", "A month", "Unplaced pods"), candidates)
    yield from table(("Namespace", "A month"), [(name, money(cost)) for name, cost in words.costs_by_namespace(steady)])
    yield from ("<details><summary>Assumptions</summary>", "", *_bullets(environment.assumptions), "</details>", "")
