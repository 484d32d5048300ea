"""`node` for people."""

from collections.abc import Collection, Sequence

from rich.text import Text

from reslint.output.node.fit import capacity, fit
from reslint.output.node.pressure import cpu_under_load, eviction, exclusive_cores, oom_kills
from reslint.output.node.tree import cgroups
from reslint.output.paths import place
from reslint.output.printout import Printout
from reslint.output.views import Section, ViewPart, indented, show, text
from reslint.phrases import listing, listing_of_some
from reslint.reports.node.records import NodePods, NodeReport, NotPlaced

_MOST_LISTED = 7
_REASONS = {
    "refused": "Kubernetes refuses the pod (`reslint check` says why)",
    "unknown": "a request or a limit is not known",
    "node-selector": "its nodeSelector or its OS does not match this node",
}


def render_text(report: NodeReport, wanted: Collection[str], colour: bool) -> Printout:
    node = report.node
    sections: list[tuple[str, str, bool, Section]] = [
        ("fit", f"Node {node.name}", True, capacity(report)),
        ("fit", "Pods", bool(report.pods), fit(report)),
        ("cgroups", "cgroups", True, cgroups(report)),
        ("cpu", "CPU under load", bool(report.busy), cpu_under_load(report)),
        ("cpu", "Exclusive CPUs, under the static CPU manager", bool(report.running), exclusive_cores(report)),
        ("memory", "Under memory pressure, the kubelet evicts", bool(report.running), eviction(report)),
        ("memory", "If memory runs out before that, the kernel kills", bool(report.running), oom_kills(report)),
    ]
    parts: list[ViewPart] = list(_caveats(report))
    for name, heading, has_content, section in sections:
        if name in wanted and has_content:
            parts += [*([""] if parts else []), text(heading, "bold")]
            parts += (part if part == "" else indented(part) for part in section)
    return show(parts, colour)


def _some(names: Sequence[str]) -> str:
    return listing_of_some(names, _MOST_LISTED)


def _caveats(report: NodeReport) -> Section:
    """What was chosen, left out or assumed."""

    def located(workloads: Sequence[NodePods | NotPlaced]) -> str:
        return _some([f"{one.ref.name} ({place(report.coverage.root, one.span)})" for one in workloads])

    def caveat(sentence: str) -> Text:
        return text(sentence, "yellow")

    if not report.has_workloads:
        yield caveat("No workloads were found.")
    elif not report.running:
        yield caveat("No pod runs on this node.")
    shown, others = ([f"`{name}`" for name in names] for names in (report.units, report.other_units))
    if others:
        yield caveat(f"This shows {_some(shown)}. Alternatives are left out; --unit chooses one: {_some(others)}.")
    elif len(shown) > 1:
        yield text(f"This puts together {_some(shown)}; --unit chooses among them.")
    if alternatives := [left for left in report.not_placed if left.reason == "alternative"]:
        yield caveat(
            f"Left out as alternatives of workloads that are shown: {located(alternatives)}. "
            "To see one, name only its file."
        )
    if brought := [pods for pods in report.pods if pods.is_from_elsewhere]:
        yield caveat(f"DaemonSets from elsewhere are added: {located(brought)}. --replicas NAME=0 leaves one out.")
    for reason, why in _REASONS.items():
        if names := [f"{left.ref.kind} {left.ref.name}" for left in report.not_placed if left.reason == reason]:
            yield caveat(f"Not placed, as {why}: {listing(names)}.")
    if unsure := [pods.label for pods in report.pods if pods.is_match_assumed]:
        yield caveat(f"The node has no labels, so it is taken to match the nodeSelector of {_some(unsure)}.")
    for assumption in dict.fromkeys(assumption for pods in report.pods for assumption in pods.assumes):
        yield caveat(f"This assumes that {assumption}.")
    for name in dict.fromkeys(name for pods in report.pods for name in pods.undecided):
        yield caveat(f"{name} has alternatives that differ, so none is applied here.")
