"""How a namespace and its share of a quota are written."""

from reslint.kube.quantity import Quantity
from reslint.reports.budget.records import NamespaceRef

_MOST_UNITS = 5


def heading(namespace: NamespaceRef) -> str:
    return f"Namespace {namespace.name}" if namespace.name else "No namespace named"


def origin(namespace: NamespaceRef) -> str:
    more = len(namespace.units) - _MOST_UNITS
    shown = ", ".join(namespace.units[:_MOST_UNITS]) + (f" and {more} more" if more > 0 else "")
    shown = namespace.environment or shown
    return shown + (f", with {namespace.variant}" if namespace.variant else "")


def percent(used: Quantity, hard: Quantity) -> str:
    """Anything over the quota shows as more than 100%."""
    if not hard:
        return "over" if used else "0%"
    rounded = (used.nanos * 200 + hard.nanos) // (2 * hard.nanos)
    return f"{max(rounded, 101) if used > hard else rounded}%"
