"""`diff` as text, Markdown and JSON."""

from collections.abc import Callable, Iterator

from rich.console import RenderableType

from reslint.changes.comparison import Comparison, NamespaceChange, QuotaChange, WorkloadChange, difference
from reslint.checks.wording import amount, decimal
from reslint.kube.quantity import NANO, ZERO, Quantity
from reslint.output import markdown_table
from reslint.output.budget import percent
from reslint.output.budget_figures import origin
from reslint.output.escape import markdown
from reslint.output.json_data import VERSION, dump, not_checked, quantities
from reslint.output.views import indented, show, table, text, unit_label
from reslint.sources.applied import Applied
from reslint.sources.namespaces import Usage

_QUOTA_HEADINGS = ("quota", "before", "after", "headroom")


def _signed(key: str, change: Quantity) -> str:
    size = Quantity(abs(change.nanos), change.format)
    shown = decimal(size.nanos, NANO, 3) if key.endswith("cpu") and size.value > 1 else amount(key, size)
    return f"{'-' if change.nanos < 0 else '+'}{shown}"


def _sum(delta: Usage) -> str:
    """ "+3 CPU, +12Gi"."""
    parts = [
        _signed(key, delta[key]) + unit
        for key, unit in (("requests.cpu", " CPU"), ("requests.memory", ""))
        if key in delta
    ]
    return ", ".join(parts) or "no change"


def _fullest(change: NamespaceChange) -> QuotaChange | None:
    both = [one for one in change.quotas if one.before and one.after]
    return max(both, key=lambda one: one.after["used"].nanos * NANO // max(one.after["hard"].nanos, 1), default=None)


def _share(figures: Usage) -> str:
    return percent(figures["used"], figures["hard"])


def headline(comparison: Comparison) -> str:
    if not comparison.workloads and not comparison.namespaces:
        return "No change in CPU, memory, pods, QoS class or quota."
    parts = [f"Requests at rest: {_sum(comparison.total)}"]
    if comparison.has_alternatives:
        parts[0] += " (of alternatives, the largest change)"
    names = [change.tenancy.name for change in comparison.namespaces]
    for change in comparison.namespaces:
        if quota := _fullest(change):
            name = change.tenancy.name
            label = name if name and names.count(name) == 1 else origin(change.tenancy)
            parts.append(f"{label} goes from {_share(quota.before)} to {_share(quota.after)} of its quota")
    return "; ".join(parts[:6]) + "."


def _pods(applied: Applied) -> str:
    steady, highest, _ = applied.counts
    return "refused" if not applied.creates_pods else f"{steady}–{highest}" if highest > steady else str(steady)


def _facts(change: WorkloadChange) -> Iterator[tuple[str, str, str]]:
    """Each fact that differs: its name, before, and after."""

    def charged(key: str) -> Callable[[Applied], str]:
        def read(applied: Applied) -> str:
            is_unknown = applied.pod.is_unknown(key.partition(".")[2])
            return "unknown" if is_unknown else amount(key, found) if (found := applied.charge.get(key)) else "none"

        return read

    keys = {key for applied in change if applied for key in applied.charge if not key.endswith("pods")}
    readers = {"pods": _pods, **{key: charged(key) for key in sorted(keys, key=lambda key: (key[0] != "r", key))}}
    readers["QoS class"] = lambda applied: "unknown" if applied.is_unknown else applied.qos
    for name, read in readers.items():
        before, after = (read(applied) if applied else "" for applied in change)
        if before != after:
            yield name, before, after


def _status(change: WorkloadChange) -> str:
    return "added" if change.before is None else "removed" if change.after is None else "changed"


def _title(change: WorkloadChange) -> str:
    unit = unit_label(change.latest)
    return str(change.latest.ref) + (f" in {unit}" if unit else "")


def _namespace_title(change: NamespaceChange) -> str:
    name = f"Namespace {change.tenancy.name}" if change.tenancy.name else "No namespace named"
    return f"{name} ({origin(change.tenancy)}): {_sum(difference(change.before, change.after))}"


def _quota_rows(change: NamespaceChange) -> list[tuple[str, ...]]:
    def used(key: str, figures: Usage) -> str:
        return (
            f"{amount(key, figures['used'])} of {amount(key, figures['hard'])} ({_share(figures)})" if figures else "-"
        )

    def headroom(key: str, figures: Usage) -> str:
        return amount(key, figures["hard"] - figures["used"]) if figures else "-"

    return [
        (f"{name}: {key}", used(key, before), used(key, after), f"{headroom(key, before)} → {headroom(key, after)}")
        for name, key, before, after in change.quotas
    ]


def render_text(comparison: Comparison, colour: bool) -> str:
    parts: list[RenderableType] = []
    for change in comparison.workloads:
        status = _status(change)
        parts.append(
            text(f"{_title(change)}: {'' if status == 'changed' else f'{status}, '}{_sum(change.delta)}", "bold")
        )
        rows = [(name, before, "→" if before and after else "", after) for name, before, after in _facts(change)]
        parts += [indented(table(("",) * 4, rows, right=[1])), ""] if rows else [""]
    for namespace in comparison.namespaces:
        parts.append(text(_namespace_title(namespace), "bold"))
        parts += [indented(table(_QUOTA_HEADINGS, _quota_rows(namespace))), ""] if namespace.quotas else [""]
    return show([*parts, text(headline(comparison), "bold")], colour)


def render_markdown(comparison: Comparison) -> str:
    rows = [
        (
            _title(change),
            _status(change),
            "; ".join(f"{name} {' → '.join(filter(None, values))}" for name, *values in _facts(change)),
            _sum(change.delta),
        )
        for change in comparison.workloads
    ]
    lines = ["### CPU and memory", "", f"**{markdown(headline(comparison))}**", ""]
    lines += markdown_table.table(("workload", "", "each pod", "requests at rest"), rows, 30_000)
    sums = [
        (_namespace_title(change), *row)
        for change in comparison.namespaces
        for row in _quota_rows(change) or [("",) * 4]
    ]
    lines += markdown_table.table(("namespace", *_QUOTA_HEADINGS), sums, 20_000)
    lines += markdown_table.table(
        ("not compared", "why"), [(span.path, why) for span, why in comparison.unchecked], 10_000
    )
    return "\n".join(lines)


def _side(applied: Applied | None) -> dict[str, object] | None:
    if applied is None:
        return None
    return {
        "replicas": applied.counts.steady,
        "pods": applied.counts._asdict(),
        "requests": quantities(applied.requests),
        "limits": quantities(applied.limits),
        "qos": None if applied.is_unknown else applied.qos,
        "refused": not applied.creates_pods,
    }


def _quota_side(figures: Usage) -> dict[str, str] | None:
    return quantities({**figures, "headroom": figures["hard"] - figures["used"]}) if figures else None


def render_json(comparison: Comparison) -> str:
    workloads = [
        {
            "kind": change.latest.meta.kind,
            "namespace": change.latest.namespace,
            "name": change.latest.meta.name,
            "unit": change.latest.unit.name,
            "status": _status(change),
            "before": _side(change.before),
            "after": _side(change.after),
            "delta": quantities(change.delta),
        }
        for change in comparison.workloads
    ]
    namespaces = [
        {
            "name": change.tenancy.name,
            "units": [unit.name for unit in change.tenancy.units],
            "before": quantities(change.before),
            "after": quantities(change.after),
            "delta": quantities(difference(change.before, change.after)),
            "quotas": [
                {"name": name, "key": key, "before": _quota_side(before), "after": _quota_side(after)}
                for name, key, before, after in change.quotas
            ],
        }
        for change in comparison.namespaces
    ]
    total = quantities({"requests.cpu": ZERO, "requests.memory": ZERO} | comparison.total)
    data = {"version": VERSION, "base": comparison.commit, "summary": headline(comparison), "total": total}
    return dump(
        data | {"workloads": workloads, "namespaces": namespaces, "not_checked": not_checked(comparison.unchecked)}
    )
