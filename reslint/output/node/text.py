"""`node` for people."""

from collections.abc import Collection, Sequence

from rich.console import RenderableType
from rich.text import Text

from reslint.engine.analysis import Analysis
from reslint.kube.fit import selects
from reslint.model.admitted import AdmittedWorkload
from reslint.model.one_cluster import Choice
from reslint.model.units import Unit
from reslint.output.node.fit import capacity, fit
from reslint.output.node.pressure import cpu_under_load, eviction, exclusive_cores, oom_kills
from reslint.output.node.tree import cgroups
from reslint.output.node.words import Section
from reslint.output.printout import Printout
from reslint.output.views import indented, place, show, text
from reslint.phrases import listing, listing_of_some
from reslint.reports.node.placement import Load, Placement

_MOST_LISTED = 7
_REASONS = {
    "refused": "Kubernetes refuses the pod (`reslint check` says why)",
    "unknown": "a request or a limit is not known",
    "node-selector": "its nodeSelector or its OS does not match this node",
}


def render_text(
    analysis: Analysis,
    choice: Choice,
    placement: Placement,
    loads: Sequence[Load],
    wanted: Collection[str],
    colour: bool,
) -> Printout:
    node = placement.node
    sections: list[tuple[str, str, bool, Section]] = [
        ("fit", f"Node {node.name}", True, capacity(placement)),
        ("fit", "Pods", bool(placement.pods), fit(placement)),
        ("cgroups", "cgroups", True, cgroups(placement)),
        ("cpu", "CPU under load", bool(loads), cpu_under_load(placement, loads)),
        ("cpu", "Exclusive CPUs, under the static CPU manager", bool(placement.running), exclusive_cores(placement)),
        ("memory", "Under memory pressure, the kubelet evicts", bool(placement.running), eviction(placement)),
        ("memory", "If memory runs out before that, the kernel kills", bool(placement.running), oom_kills(placement)),
    ]
    parts: list[RenderableType] = list(_caveats(analysis, choice, placement))
    for name, heading, has_content, section in sections:
        if name in wanted and has_content:
            parts += [*([""] if parts else []), text(heading, "bold")]
            parts += (part if part == "" else indented(part) for part in section)
    return show(parts, colour)


def _some(names: Sequence[str]) -> str:
    return listing_of_some(names, _MOST_LISTED)


def _names(units: Sequence[Unit]) -> list[str]:
    """A Kustomize root and the files beside it that it does not use are two units of one name."""
    return list({f"`{unit.name}`": None for unit in units})


def _caveats(analysis: Analysis, choice: Choice, placement: Placement) -> Section:
    """What was chosen, left out or assumed."""
    placed = [pods.admitted for pods in placement.pods]
    brought = [admitted for admitted in choice.daemon_sets if admitted in placed and admitted.unit not in choice.units]
    spans = analysis.locate((admitted.meta.span for admitted in (*choice.other_workloads, *brought)), exact=False)

    def located(workloads: Sequence[AdmittedWorkload]) -> str:
        return _some([f"{a.meta.name} ({place(analysis.repository, spans[a.meta.span])})" for a in workloads])

    def caveat(sentence: str) -> Text:
        return text(sentence, "yellow")

    if not choice.workloads:
        yield caveat("No workloads were found.")
    elif not placement.running:
        yield caveat("No pod runs on this node.")
    shown, others = _names(choice.units), _names(choice.other_units)
    if others:
        yield caveat(f"This shows {_some(shown)}. Alternatives are left out; --unit chooses one: {_some(others)}.")
    elif len(shown) > 1:
        yield text(f"This puts together {_some(shown)}; --unit chooses among them.")
    if choice.other_workloads:
        yield caveat(
            f"Left out as alternatives of workloads that are shown: {located(choice.other_workloads)}. "
            "To see one, name only its file."
        )
    if brought:
        yield caveat(f"DaemonSets from elsewhere are added: {located(brought)}. --replicas NAME=0 leaves one out.")
    for reason, why in _REASONS.items():
        if names := [f"{a.meta.kind} {a.meta.name}" for a, found in placement.not_placed.items() if found == reason]:
            yield caveat(f"Not placed, as {why}: {listing(names)}.")
    if unsure := [pods.label for pods in placement.pods if selects(pods.admitted.pod, placement.node) is None]:
        yield caveat(f"The node has no labels, so it is taken to match the nodeSelector of {_some(unsure)}.")
    for assumption in dict.fromkeys(assumption for admitted in placed for assumption in admitted.assumptions):
        yield caveat(f"This assumes that {assumption}.")
    for name in dict.fromkeys(name for admitted in placed for name in admitted.scope.undecided):
        yield caveat(f"{name} has alternatives that differ, so none is applied here.")
