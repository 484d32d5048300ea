"""`node` for people: the cgroup tree, drawn."""

from collections.abc import Iterator, Mapping, Sequence

from rich.console import Console, ConsoleOptions, RenderResult
from rich.measure import Measurement
from rich.text import Text

from reslint.kube.cgroup_tree import Group
from reslint.output.node.words import milliseconds, name_of, percent
from reslint.output.views import Section, table, text
from reslint.phrases import size
from reslint.reports.node.records import NodePods, NodeReport

_HEADINGS = ("", "shares", "v1", "weight", "v2", "quota", "memory")


class _Branch:
    """A name behind the tree's lines, which go on where the name has to be folded."""

    def __init__(self, lines: str, further_lines: str, name: Text) -> None:
        self._lines, self._further_lines, self._name = lines, further_lines, name

    def __rich_measure__(self, console: Console, options: ConsoleOptions) -> Measurement:
        return Measurement(len(self._lines) + 1, len(self._lines) + self._name.cell_len)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for index, part in enumerate(self._name.wrap(console, max(options.max_width - len(self._lines), 1))):
            yield Text.assemble((self._further_lines if index else self._lines, "dim"), part)


def cgroups(report: NodeReport) -> Section:
    # The pods of one workload are alike, so the first stands for all.
    owners = {pods.cgroups[0]: pods for pods in report.running}
    drawn = table(_HEADINGS, (), right=range(1, len(_HEADINGS)))
    for top in report.cgroups:
        for branch, group in _branches(top, owners, "", ""):
            cgroup = group.cgroup
            drawn.add_row(
                branch,
                str(cgroup.shares),
                percent(report.fractions["v1"][group.path]),
                str(cgroup.weight),
                percent(report.fractions["v2"][group.path]),
                milliseconds(cgroup.quota) if cgroup.quota else "-",
                size(cgroup.memory) if cgroup.memory else "-",
            )
    yield drawn
    yield text(
        "cgroup v1 has shares, and v2 has weight. v1, v2: the part of the machine when everything is busy and no "
        f"limit binds. quota: CPU time in every {milliseconds(report.cpu_period)}.",
        "dim",
    )


def _branches(group: Group, owners: Mapping[str, NodePods], lines: str, below: str) -> Iterator[tuple[_Branch, Group]]:
    name = name_of(owners[group.path]) if group.kind == "pod" else group.path.rpartition("/")[2]
    yield _Branch(lines, below, text(name, "bold" if group.kind == "pod" else "")), group
    children: Sequence[Group] = [child for child in group.children if child.kind != "pod" or child.path in owners]
    for index, child in enumerate(children, 1):
        fork, line = ("└─ ", "   ") if index == len(children) else ("├─ ", "│  ")
        yield from _branches(child, owners, below + fork, below + line)
