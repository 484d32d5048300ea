"""`node` for people: the cgroup tree, drawn."""

from collections.abc import Iterator, Mapping, Sequence

from rich.text import Text

from reslint.kube.cgroup_tree import Group
from reslint.output.node.words import milliseconds, name_of, percent
from reslint.output.views import ViewSection, table, text
from reslint.phrases import size
from reslint.reports.node.records import NodePods, NodeReport

_HEADINGS = ("", "shares", "v1", "weight", "v2", "quota", "memory")


def cgroups(report: NodeReport) -> ViewSection:
    # The pods of one workload are alike, so the first stands for all.
    owners = {pods.cgroups[0]: pods for pods in report.running}
    rows = []
    for top in report.cgroups:
        for branch, group in _branches(top, owners, "", ""):
            cgroup = group.cgroup
            rows.append(
                (
                    branch,
                    str(cgroup.shares),
                    percent(report.fractions["v1"][group.path]),
                    str(cgroup.weight),
                    percent(report.fractions["v2"][group.path]),
                    milliseconds(cgroup.quota) if cgroup.quota else "-",
                    size(cgroup.memory) if cgroup.memory else "-",
                )
            )
    yield table(_HEADINGS, rows, right=range(1, len(_HEADINGS)))
    yield text(
        "cgroup v1 has shares, and v2 has weight. v1, v2: the part of the machine when everything is busy and no "
        f"limit binds. quota: CPU time in every {milliseconds(report.cpu_period)}.",
        "dim",
    )


def _branches(group: Group, owners: Mapping[str, NodePods], lines: str, below: str) -> Iterator[tuple[Text, Group]]:
    name = name_of(owners[group.path]) if group.kind == "pod" else group.path.rpartition("/")[2]
    yield Text.assemble((lines, "dim"), text(name, "bold" if group.kind == "pod" else "")), group
    children: Sequence[Group] = [child for child in group.children if child.kind != "pod" or child.path in owners]
    for index, child in enumerate(children, 1):
        fork, line = ("└─ ", "   ") if index == len(children) else ("├─ ", "│  ")
        yield from _branches(child, owners, below + fork, below + line)
