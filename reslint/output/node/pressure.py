"""`node` for people: who gets the CPU under load, and who goes first when memory runs short."""

from collections.abc import Sequence
from fractions import Fraction

from reslint.kube.cpu_sharing import VERSIONS
from reslint.kube.eviction import WorkingSet
from reslint.model.daemon_sets import priority_of
from reslint.output.node.words import Section, cores, name_of
from reslint.output.views import bar, table, text
from reslint.phrases import counted, listing, size
from reslint.reports.node.placement import Load, Placement

_BASES = {"measured": "peak", "limit": "limit", "unbounded": "node"}
_MEANINGS = {
    "measured": "peak: the highest that was measured.",
    "limit": "limit: not measured, so taken to be at its limit.",
    "unbounded": "node: not measured and with no limit, so taken to fill the node.",
}


def cpu_under_load(placement: Placement, loads: Sequence[Load]) -> Section:
    allocations, machine = placement.under(loads), Fraction(placement.node.cpu, 1000)
    rows = []
    for load in loads:
        v1, v2 = (allocations[version][load.path] for version in VERSIONS)
        name = name_of(load.placed, load.container) if load.placed else load.path
        held_by = v1.held_by if v1.held_by == v2.held_by else f"{v1.held_by}/{v2.held_by}"
        share = bar(float(v2.cores), float(machine), 10)
        rows.append((name, str(load.threads), cores(v1.cores), cores(v2.cores), share, held_by))
    idle = [machine - sum(allocations[version][group.path].cores for group in placement.tree) for version in VERSIONS]
    if any(idle):
        rows.append(("(idle)", "", cores(idle[0]), cores(idle[1]), bar(float(idle[1]), float(machine), 10, "dim"), ""))
    listed = table(("busy", "threads", "CPUs v1", "CPUs v2", "", "held by"), rows, right=range(1, 5))
    listed.columns[5].no_wrap = True
    yield listed
    yield text(
        "All else is idle; --busy NAME[=THREADS] chooses. Spare CPU goes by weight, level by level. "
        "On most x86 machines a CPU is a hyperthread.",
        "dim",
    )


def exclusive_cores(placement: Placement) -> Section:
    rows = [
        (name_of(placed, container), counted(number, "CPU"), "while it initializes" if container.role == "init" else "")
        for placed, container, number in placement.exclusive()
    ]
    if rows:
        yield table(("",) * 3, rows, right=[1])
    else:
        yield text("None: that takes a Guaranteed pod, and a container that requests whole CPUs.")


def _used(used: WorkingSet) -> tuple[str, str]:
    return size(used.bytes), _BASES[used.basis]


def eviction(placement: Placement) -> Section:
    order = placement.eviction_order()
    rows = []
    rank, last_key = 0, None
    for index, (placed, standing) in enumerate(order, 1):
        # Pods that tie may go in any order, and share a number.
        if standing.eviction_key() != last_key:
            rank, last_key = index, standing.eviction_key()
        priority = "unknown" if priority_of(placed.admitted) is None else str(standing.priority)
        over = size(standing.excess) if standing.excess > 0 else "-"
        if not standing.is_exempt:
            request = size(standing.request) if standing.request else "-"
            rows.append((str(rank), name_of(placed), *_used(standing.used), request, over, priority))
    if rows:
        listed = table(("", "pod", "uses", "", "request", "over by", "priority"), rows, right=(0, 2, 4, 5, 6))
        listed.columns[3].no_wrap = True
        yield listed
    if exempt := [placed.label for placed, standing in order if standing.is_exempt]:
        yield text(f"Critical, and never evicted: {listing(exempt)}.")
    missing = {p.admitted.pod.priority_class or "": None for p in placement.running if priority_of(p.admitted) is None}
    for name in missing:
        yield text(f"PriorityClass {name} is not known here, so it counts as 0.", "yellow")
    yield text(
        "Pods over their request go first, then those of lower priority, then the furthest over. "
        "QoS class is not a key, and Guaranteed pods are not exempt.",
        "dim",
    )


def oom_kills(placement: Placement) -> Section:
    order = placement.oom_order()
    rows = [
        (name_of(placed, container), *_used(badness.used), str(badness.adjustment), str(round(badness.score)))
        for placed, container, badness in order
    ]
    listed = table(("container", "uses", "", "oom_score_adj", "score"), rows, right=(1, 3, 4))
    listed.columns[2].no_wrap = True
    yield listed
    yield text("score: thousandths of the node's memory in use, plus oom_score_adj.", "dim")
    bases = {badness.used.basis for _, _, badness in order}
    yield from (text(meaning, "dim") for basis, meaning in _MEANINGS.items() if basis in bases)
    if "measured" not in bases:
        yield text("With --usage FILE, both orders rest on measured usage.", "dim")
