"""The planned nodes as filled boxes, and the rows of a node's cgroup tree."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reslint.kube.cgroup_tree import Group
from reslint.output.node.words import milliseconds, percent
from reslint.output.plan.words import part
from reslint.phrases import size
from reslint.reports.page.records import NodeCgroups
from reslint.reports.plan.records import NodePlan

# A workload's stretch of a node that is narrower than this percentage joins the next, or it would be only a line.
_LEAST_STRETCH = 6


class NodeStretch(NamedTuple):
    """In percent of what is allocatable."""

    start: float
    length: float
    is_daemon_set: bool


class CgroupRow(NamedTuple):
    # The lines of the tree, in box-drawing characters.
    branch: str
    name: str
    group: Group
    v1: str
    v2: str
    # Its percentage of the machine under cgroup v2.
    length: float
    quota: str
    memory: str


def stretches(node: NodePlan, resource: str) -> Iterator[NodeStretch]:
    """What each workload takes of the node, the DaemonSets first."""
    start = 0.0
    for is_daemon_set in (True, False):
        own = (pods for pods in node.pods if pods.is_daemon_set == is_daemon_set and resource in pods.requests)
        length = 0.0
        for share in sorted((part(one.requests, node.allocatable, resource) * one.pods for one in own), reverse=True):
            length += share * 100
            if length >= _LEAST_STRETCH:
                yield NodeStretch(start, length, is_daemon_set)
                start, length = start + length, 0
        if length:
            yield NodeStretch(start, length, is_daemon_set)
            start += length


def cgroup_rows(node: NodeCgroups) -> Iterator[CgroupRow]:
    for top in node.cgroups:
        yield from _rows(node, top, "", "")


def _rows(node: NodeCgroups, group: Group, branch: str, below: str) -> Iterator[CgroupRow]:
    name, pods = node.pods.get(group.path, (group.path.rpartition("/")[2], 1))
    v1, v2 = node.fractions["v1"][group.path], node.fractions["v2"][group.path]
    yield CgroupRow(
        branch=branch,
        name=f"{name} ×{pods}" if pods > 1 else name,
        group=group,
        v1=percent(v1),
        v2=percent(v2),
        length=float(v2) * 100,
        quota=milliseconds(group.cgroup.quota) if group.cgroup.quota else "–",
        memory=size(group.cgroup.memory) if group.cgroup.memory else "–",
    )
    children: Sequence[Group] = [child for child in group.children if child.kind != "pod" or child.path in node.pods]
    for number, child in enumerate(children, 1):
        fork, line = ("└ ", "  ") if number == len(children) else ("├ ", "│ ")
        yield from _rows(node, child, below + fork, below + line)
