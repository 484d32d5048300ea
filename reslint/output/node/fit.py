"""`node` for people: from capacity to allocatable, and what the pods take of it."""

from rich.text import Text

from reslint.kube.fit import PODS
from reslint.kube.node import DEFAULT_MAX_PODS, guesses_max_pods
from reslint.kube.quantity import Quantity
from reslint.kube.resources import COMPUTE, CPU, MEMORY
from reslint.output.budget import words as budget
from reslint.output.node.words import figure, title
from reslint.output.views import Section, bar, table, text
from reslint.phrases import counted, listing
from reslint.reports.node.records import NodePods, NodeReport


def capacity(report: NodeReport) -> Section:
    node, room = report.node, report.allocatable
    is_explicit = node.reserved_cpu is not None or node.reserved_memory is not None
    reserved = f"reserved by {node.platform}" if node.platform and not is_explicit else "reserved"
    rows = [
        ("capacity", figure(CPU, node.cpu), figure(MEMORY, node.memory), ""),
        (f"- {reserved}", figure(CPU, room.reserved_cpu), figure(MEMORY, room.reserved_memory), ""),
        ("- eviction threshold", "", figure(MEMORY, room.eviction_threshold), ""),
        ("= allocatable", *(figure(resource, number) for resource, number in report.room.items())),
    ]
    yield table(("", "CPU", "memory", "pods"), rows, right=(1, 2, 3))
    if guesses_max_pods(node):
        yield text(f"The memory reserved depends on max-pods, which is taken to be {DEFAULT_MAX_PODS}.", "yellow")
    if not (node.platform or is_explicit or node.allocatable_cpu is not None):
        yield text("A managed node reserves more: add platform=gke, eks or aks.", "dim")


def fit(report: NodeReport) -> Section:
    rows = (_pod(pods) for pods in report.pods)
    yield table(
        ("workload", "QoS", "pods", "CPU", "memory", "copies", "runs out"), rows, right=range(2, 6), whole=[1, 6]
    )
    yield text("CPU, memory: one pod's request. copies: how many fit with only DaemonSets.", "dim")
    yield ""
    sums = [_sum(report, f"{title(r)} requests", r, report.requested[r]) for r in COMPUTE]
    sums.append(_sum(report, "pods", PODS, report.requested[PODS]))
    sums += (_sum(report, f"{title(r)} limits", r, report.limits[r]) for r in COMPUTE if report.limits[r])
    yield table(("",) * 4, sums, right=(1, 2, 3))
    yield ""
    yield _verdict(report)
    if over := [title(resource) for resource in COMPUTE if report.limits[resource] > report.room[resource]]:
        yield text(f"Limits overcommit the node's {listing(over)}, which the scheduler allows.")
    if free := [f"{title(r)} in {counted(pods, 'pod')}" for r in COMPUTE if (pods := report.pods_without_limit[r])]:
        yield text(f"Nothing limits {listing(free)}.")


def _pod(pods: NodePods) -> tuple[str | Text, ...]:
    needs, copies = pods.needs, pods.copies
    return (
        pods.label,
        pods.qos,
        text(f"{pods.running} of {pods.wanted}", "red") if pods.lacks else str(pods.wanted),
        *(figure(resource, needs[resource]) if needs[resource] else "-" for resource in COMPUTE),
        *((str(copies.number), title(copies.limited_by)) if copies else ("1", "DaemonSet")),
    )


def _sum(report: NodeReport, label: str, resource: str, used: int) -> tuple[str | Text, ...]:
    room = report.room[resource]
    share = budget.percent(Quantity.of(used), Quantity.of(room))
    return label, f"{figure(resource, used)} of {figure(resource, room)}", bar(used, room), share


def _verdict(report: NodeReport) -> Text:
    first = report.runs_out_first or ""
    scarce = "Room for pods" if first == PODS else "CPU" if first == CPU else "Memory"
    if report.fits:
        return text(f"Everything fits. {scarce} runs out first.", "green")
    pending = [pods for pods in report.pods if pods.lacks]
    number = sum(pods.wanted - pods.running for pods in pending)
    return text(
        f"Not everything fits. {scarce} runs out first. Placed in this order, {counted(number, 'pod')} would stay "
        f"Pending: {listing(pods.label for pods in pending)}. What follows counts only the pods that run.",
        "red",
    )
