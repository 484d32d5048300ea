"""`budget` for people, in a terminal and as Markdown."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from reslint.kube.cgroup import unbounded
from reslint.kube.quantity import ZERO, Quantity
from reslint.kube.resources import COMPUTE
from reslint.model.admitted import AdmittedWorkload
from reslint.model.namespaces import STAGES, DeployedNamespace, QuotaCharges, usage
from reslint.output import markdown_table
from reslint.output.budget.figures import MAIN_KEYS, heading, origin, overview, remarks, summed_keys
from reslint.output.escape import markdown, printable
from reslint.output.views import bar, indented, show, table, text, view_width
from reslint.phrases import amount

_NONE = "No workloads were found."
_STAGES = ("at rest", "scaled up", "in rollouts")
_WORKLOAD_HEADINGS = ("workload", "pods", "CPU each", "memory each", "CPU", "memory")
_LEGEND = (
    "pods: at rest / scaled up / in rollouts, with every workload rolling at once.",
    "each: request / limit of one pod; + where some container has no limit.",
    "CPU, memory: what the pods at rest request together.",
)
_INDENT, _GAP, _LEAST_NAME = 2, 2, 16


def _each(admitted: AdmittedWorkload, key: str) -> str:
    side, _, resource = key.partition(".")
    if key in admitted.pod.unknown_fields():
        return "?"
    if not (found := admitted.charge.get(key)):
        return "-"
    return amount(key, found) + ("+" if side == "limits" and resource in unbounded(admitted.pod) else "")


def _workload_row(admitted: AdmittedWorkload) -> tuple[str, ...]:
    counts, used = admitted.counts, usage([admitted], "steady")
    pods = "/".join(map(str, counts)) if counts.peak != counts.steady else str(counts.steady)
    return (
        f"{admitted.meta.kind} {admitted.meta.name}",
        pods if admitted.creates_pods else "refused",
        *(f"{_each(admitted, f'requests.{name}')}/{_each(admitted, f'limits.{name}')}" for name in COMPUTE),
        *(amount(key, used[key]) if used.get(key) else "-" for key in MAIN_KEYS[:2]),
    )


def _workload_lines(deployed: DeployedNamespace) -> Iterator[Text]:
    """A name that is too long for its column gets a line of its own, and so stays whole for a search."""
    rows = [tuple(map(printable, row)) for row in (_WORKLOAD_HEADINGS, *map(_workload_row, deployed.workloads))]
    widths = [max(map(len, column)) + _GAP for column in list(zip(*rows, strict=True))[1:]]
    room = max(view_width() - _INDENT - sum(widths), _LEAST_NAME)
    first = max(cell_len(row[0]) for row in rows if cell_len(row[0]) <= room)
    for index, (name, *cells) in enumerate(rows):
        figures = "".join(cell.rjust(width) for cell, width in zip(cells, widths, strict=True))
        if cell_len(name) > first:
            yield text(name)
            name = ""
        yield text(set_cell_size(name, first) + figures, "" if index else "dim")


def _bullet(line: str, style: str = "") -> RenderableType:
    grid = Table.grid(padding=(0, 1))
    grid.add_column()
    grid.add_column(overflow="fold")
    grid.add_row(text("-", style), text(line, style))
    return indented(grid)


def _sum_rows(deployed: DeployedNamespace) -> list[tuple[str, ...]]:
    stages = [usage(deployed.workloads, stage) for stage in STAGES]
    return [(key, *(amount(key, used.get(key, ZERO)) for used in stages)) for key in summed_keys(stages[-1])]


def _quota_rows(charges: QuotaCharges) -> Iterator[tuple[str, Quantity, list[Quantity]]]:
    stages = [charges.used(stage) for stage in STAGES]
    return ((key, charges.quota.hard[key].quantity, [used[key] for used in stages]) for key in charges.keys)


def percent(used: Quantity, hard: Quantity) -> str:
    """Anything over the quota shows as more than 100%."""
    if not hard:
        return "over" if used else "0%"
    rounded = (used.nanos * 200 + hard.nanos) // (2 * hard.nanos)
    return f"{max(rounded, 101) if used > hard else rounded}%"


def _quota_title(charges: QuotaCharges) -> str:
    scopes = [" ".join((s.name.value, s.operator, *s.values)).removesuffix(" Exists") for s in charges.quota.scopes]
    return f"ResourceQuota {charges.quota.meta.name}" + (f" ({', '.join(scopes)})" if scopes else "")


def render_text(deployed_namespaces: Sequence[DeployedNamespace], colour: bool) -> str:
    parts = [part for deployed in deployed_namespaces for part in _namespace_of_budget(deployed)]
    return show([*parts, *(text(line, "dim") for line in _LEGEND)] if parts else [text(_NONE)], colour)


def _namespace_of_budget(deployed: DeployedNamespace) -> Iterator[RenderableType]:
    title, source = text(heading(deployed), "bold"), text(f"from {origin(deployed)}", "dim")
    yield Text.assemble(
        title, "  " if title.cell_len + 2 + source.cell_len <= view_width() else "\n", source, overflow="fold"
    )
    yield from map(indented, _workload_lines(deployed))
    yield ""
    yield indented(table(("sum", *_STAGES), _sum_rows(deployed), right=range(1, 4)))
    for charges in deployed.quota_charges:
        rows = []
        for key, hard, stages in _quota_rows(charges):
            for index, (stage, used) in enumerate(zip(_STAGES, stages, strict=True)):
                if not index or used != stages[index - 1]:
                    share = text(percent(used, hard), "red" if used > hard else "")
                    of = f"{amount(key, used)} of {amount(key, hard)}"
                    rows.append(("" if index else key, stage, of, bar(used.nanos, hard.nanos), share))
        if rows:
            yield ""
            yield indented(text(_quota_title(charges), "bold"))
            yield indented(table(("",) * 5, rows, right=(2, 3, 4)))
    yield ""
    yield from map(_bullet, overview(deployed))
    yield from (_bullet(line, "yellow") for line in remarks(deployed))
    yield ""


def render_markdown(deployed_namespaces: Sequence[DeployedNamespace]) -> str:
    lines = []
    for deployed in deployed_namespaces:
        lines += [f"### {markdown(heading(deployed))}", "", f"From {markdown(origin(deployed))}.", ""]
        lines += markdown_table.table(_WORKLOAD_HEADINGS, list(map(_workload_row, deployed.workloads)), None)
        lines += markdown_table.table(("sum", *_STAGES), _sum_rows(deployed))
        for charges in deployed.quota_charges:
            rows = [
                (key, amount(key, hard), *(f"{amount(key, used)} = {percent(used, hard)}" for used in stages))
                for key, hard, stages in _quota_rows(charges)
            ]
            lines += markdown_table.table((_quota_title(charges), "hard", *_STAGES), rows)
        lines += [*(f"- {markdown(line)}" for line in (*overview(deployed), *remarks(deployed))), ""]
    return "\n".join([*lines, " ".join(_LEGEND) if lines else _NONE, ""])
