"""`node` for people: who gets the CPU under load, and who goes first when memory runs short."""

from fractions import Fraction

from reslint.kube.cpu_sharing import VERSIONS
from reslint.kube.eviction import WorkingSet
from reslint.output.node.words import cores, name_of
from reslint.output.views import ViewSection, bar, table, text
from reslint.phrases import counted, listing, size
from reslint.reports.node.records import NodeReport

_BASES = {"measured": "peak", "limit": "limit", "unbounded": "node"}
_MEANINGS = {
    "measured": "peak: the highest that was measured.",
    "limit": "limit: not measured, so taken to be at its limit.",
    "unbounded": "node: not measured and with no limit, so taken to fill the node.",
}


def cpu_under_load(report: NodeReport) -> ViewSection:
    machine = Fraction(report.node.cpu, 1000)
    rows = []
    for busy in report.busy:
        v1, v2 = (busy.allocations[version] for version in VERSIONS)
        name = name_of(busy.pods, busy.container) if busy.pods else busy.path
        held_by = v1.held_by if v1.held_by == v2.held_by else f"{v1.held_by}/{v2.held_by}"
        share = bar(float(v2.cores), float(machine), 10)
        rows.append((name, str(busy.threads), cores(v1.cores), cores(v2.cores), share, held_by))
    idle = [report.idle_cores[version] for version in VERSIONS]
    if any(idle):
        rows.append(("(idle)", "", cores(idle[0]), cores(idle[1]), bar(float(idle[1]), float(machine), 10, "dim"), ""))
    yield table(("busy", "threads", "CPUs v1", "CPUs v2", "", "held by"), rows, right=range(1, 5), whole=[5])
    yield text(
        "All else is idle; --busy NAME[=THREADS] chooses. Spare CPU goes by weight, level by level. "
        "On most x86 machines a CPU is a hyperthread.",
        "dim",
    )


def exclusive_cores(report: NodeReport) -> ViewSection:
    rows = [
        (name_of(one.pods, one.container), counted(one.cores, "CPU"), "while it initializes" if one.is_init else "")
        for one in report.exclusive_cores
    ]
    if rows:
        yield table(("",) * 3, rows, right=[1])
        if any(one.keeps_quota for one in report.exclusive_cores):
            yield text("In this version of Kubernetes, their CPU limits can still throttle them.")
    else:
        yield text("None: that takes a Guaranteed pod, and a container that requests whole CPUs.")


def _used(used: WorkingSet) -> tuple[str, str]:
    return size(used.bytes), _BASES[used.basis]


def eviction(report: NodeReport) -> ViewSection:
    rows = []
    for pods, standing, rank in report.evictions:
        priority = "unknown" if pods.priority is None else str(standing.priority)
        over = size(standing.excess) if standing.excess > 0 else "-"
        if not standing.is_exempt:
            request = size(standing.request) if standing.request else "-"
            rows.append((str(rank), name_of(pods), *_used(standing.used), request, over, priority))
    if rows:
        yield table(("", "pod", "uses", "", "request", "over by", "priority"), rows, right=(0, 2, 4, 5, 6), whole=[3])
    if exempt := [pods.label for pods, standing, _ in report.evictions if standing.is_exempt]:
        yield text(f"Critical, and never evicted: {listing(exempt)}.")
    yield text(
        "Pods over their request go first, then those of lower priority, then the furthest over. "
        "QoS class is not a key, and Guaranteed pods are not exempt.",
        "dim",
    )


def oom_kills(report: NodeReport) -> ViewSection:
    order = report.oom_victims
    rows = [
        (name_of(pods, container), *_used(badness.used), str(badness.adjustment), str(round(badness.score)))
        for pods, container, badness in order
    ]
    yield table(("container", "uses", "", "oom_score_adj", "score"), rows, right=(1, 3, 4), whole=[2])
    yield text("score: thousandths of the node's memory in use, plus oom_score_adj.", "dim")
    bases = {badness.used.basis for _, _, badness in order}
    yield from (text(meaning, "dim") for basis, meaning in _MEANINGS.items() if basis in bases)
    if "measured" not in bases:
        yield text("With --usage FILE, both orders rest on measured usage.", "dim")
