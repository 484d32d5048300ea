"""`diff` as text, Markdown and JSON."""

from collections.abc import Callable, Iterator

from rich.console import RenderableType

from reslint.changes.comparison import Comparison, NamespaceChange, QuotaChange, WorkloadChange, difference
from reslint.kube.quantity import NANO, ZERO, Quantity
from reslint.model.admitted import AdmittedWorkload
from reslint.model.namespaces import Usage
from reslint.output import markdown_table
from reslint.output.budget.words import origin, percent
from reslint.output.escape import markdown
from reslint.output.json_data import VERSION, dump, not_checked, quantities
from reslint.output.printout import Printout
from reslint.output.views import indented, show, table, text, unit_label
from reslint.phrases import amount, counted, decimal
from reslint.reports.budget.build import namespace_ref

_QUOTA_HEADINGS = ("quota", "before", "after", "headroom")
_MOST_QUOTAS = 5
_SAME = "no change in requests"


def _signed(key: str, change: Quantity) -> str:
    size = Quantity(abs(change.nanos), change.format)
    shown = decimal(size.nanos, NANO, 3) if key.endswith("cpu") and size.value > 1 else amount(key, size)
    return f"{'-' if change.nanos < 0 else '+'}{shown}"


def _sum(delta: Usage, nothing: str = "no change") -> str:
    """ "+3 CPU, +12Gi"."""
    parts = [
        _signed(key, delta[key]) + unit
        for key, unit in (("requests.cpu", " CPU"), ("requests.memory", ""))
        if key in delta
    ]
    return ", ".join(parts) or nothing


def _fullness(quota: QuotaChange) -> int:
    return quota.after["used"].nanos * NANO // max(quota.after["hard"].nanos, 1)


def _share(figures: Usage) -> str:
    return percent(figures["used"], figures["hard"])


def _quota_clauses(comparison: Comparison) -> list[str]:
    """For each namespace, the key that ends up fullest among those that change. The fullest namespaces first."""
    names = [change.deployed.name for change in comparison.namespaces]
    clauses = []
    for change in comparison.namespaces:
        if quota := max((one for one in change.quotas if one.after), key=_fullness, default=None):
            name, share = change.deployed.name, _share(quota.after)
            label = name if name and names.count(name) == 1 else origin(namespace_ref(change.deployed))
            verb = f"goes from {_share(quota.before)} to" if quota.before else "is at"
            clauses.append((-_fullness(quota), f"{label} {verb} {share} of its quota"))
    shown = [clause for _, clause in sorted(clauses)[:_MOST_QUOTAS]]
    return shown + [f"and {len(clauses) - _MOST_QUOTAS:,} more"] * (len(clauses) > _MOST_QUOTAS)


def headline(comparison: Comparison) -> str:
    parts = ["No change in CPU, memory, pods, QoS class or quota"]
    if comparison.workloads or comparison.namespaces:
        aside = " (of alternatives, the largest change)" * comparison.has_alternatives
        parts = [f"Requests at rest: {_sum(comparison.total)}{aside}", *_quota_clauses(comparison)]
    # Without these, a change that breaks a workload would read as a saving.
    refused = [
        new for old, new in comparison.workloads if new and not new.creates_pods and (not old or old.creates_pods)
    ]
    if refused:
        parts.append(f"Kubernetes now refuses the pods of {counted(len(refused), 'workload')}")
    if unknown := [change for change in comparison.workloads if any(one and one.is_unknown for one in change)]:
        parts.append(f"{counted(len(unknown), 'workload')} with unknown values")
    if comparison.unchecked:
        parts.append(f"{counted(len({span.path for span, _ in comparison.unchecked}), 'file')} not compared")
    return "; ".join(parts) + "."


def _pods(admitted: AdmittedWorkload) -> str:
    steady, highest, _ = admitted.counts
    return "refused" if not admitted.creates_pods else f"{steady}–{highest}" if highest > steady else str(steady)


def _facts(change: WorkloadChange) -> Iterator[tuple[str, str, str]]:
    """Each fact that differs: its name, before, and after."""

    def charged(key: str) -> Callable[[AdmittedWorkload], str]:
        def read(admitted: AdmittedWorkload) -> str:
            is_unknown = admitted.pod.is_unknown(key.partition(".")[2])
            return "unknown" if is_unknown else amount(key, found) if (found := admitted.charge.get(key)) else "none"

        return read

    keys = {key for admitted in change if admitted for key in admitted.charge if not key.endswith("pods")}
    readers = {"pods": _pods, **{key: charged(key) for key in sorted(keys, key=lambda key: (key[0] != "r", key))}}
    readers["QoS class"] = lambda admitted: "unknown" if admitted.is_unknown else admitted.qos
    if change.before and change.after and _pods(change.before) == _pods(change.after):
        readers["pods in a rollout"] = lambda admitted: str(admitted.counts.peak)
    for name, read in readers.items():
        before, after = (read(admitted) if admitted else "" for admitted in change)
        if before != after:
            yield name, before, after


def _status(change: WorkloadChange) -> str:
    return "added" if change.before is None else "removed" if change.after is None else "changed"


def _title(change: WorkloadChange) -> str:
    unit = unit_label(change.latest)
    return str(change.latest.ref) + (f" in {unit}" if unit else "")


def _namespace_title(change: NamespaceChange) -> str:
    name = f"Namespace {change.deployed.name}" if change.deployed.name else "No namespace named"
    return f"{name} ({origin(namespace_ref(change.deployed))}): {_sum(difference(change.before, change.after), _SAME)}"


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


def _worth_showing(comparison: Comparison) -> list[NamespaceChange]:
    """Without the namespaces whose sum only repeats what is said of one workload."""
    said = {(change.latest.unit.name, frozenset(change.delta.items())) for change in comparison.workloads}

    def repeats(change: NamespaceChange) -> bool:
        delta = frozenset(difference(change.before, change.after).items())
        return any((unit.name, delta) in said for unit in change.deployed.units)

    return [change for change in comparison.namespaces if change.quotas or not repeats(change)]


def render_text(comparison: Comparison, colour: bool) -> Printout:
    parts: list[RenderableType] = []
    for change in comparison.workloads:
        status = _status(change)
        prefix = "" if status == "changed" else f"{status}, "
        parts.append(text(f"{_title(change)}: {prefix}{_sum(change.delta, _SAME)}", "bold"))
        rows = [(name, before, "→" if before and after else "", after) for name, before, after in _facts(change)]
        parts += [indented(table(("",) * 4, rows, right=[1])), ""] if rows else [""]
    for namespace in _worth_showing(comparison):
        parts.append(text(_namespace_title(namespace), "bold"))
        parts += [indented(table(_QUOTA_HEADINGS, _quota_rows(namespace))), ""] if namespace.quotas else [""]
    return show([*parts, text(headline(comparison), "bold")], colour)


def render_markdown(comparison: Comparison) -> Printout:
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
        for change in _worth_showing(comparison)
        for row in _quota_rows(change) or [("",) * 4]
    ]
    lines += markdown_table.table(("namespace", *_QUOTA_HEADINGS), sums, 20_000)
    lines += markdown_table.table(
        ("not compared", "why"), [(span.path, why) for span, why in comparison.unchecked], 10_000
    )
    return Printout("\n".join(lines))


def _side(admitted: AdmittedWorkload | None) -> dict[str, object] | None:
    if admitted is None:
        return None
    return {
        "replicas": admitted.counts.steady,
        "pods": admitted.counts._asdict(),
        "requests": quantities(admitted.requests),
        "limits": quantities(admitted.limits),
        "qos": None if admitted.is_unknown else admitted.qos,
        "refused": not admitted.creates_pods,
    }


def _quota_side(figures: Usage) -> dict[str, str] | None:
    return quantities({**figures, "headroom": figures["hard"] - figures["used"]}) if figures else None


def render_json(comparison: Comparison) -> Printout:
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
            "name": change.deployed.name,
            "units": [unit.name for unit in change.deployed.units],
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
