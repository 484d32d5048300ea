"""Phrases that several rules and views share."""

from collections.abc import Iterable, Sequence

from reslint.finding import Related
from reslint.kube.quantity import BINARY_SUFFIXES, KIB, MIB, NANO, Quantity, parse_quantity
from reslint.kube.resources import CPU, FROM_LIMIT, MANIFEST, MEMORY, Value, is_extended
from reslint.model.admitted import AdmittedWorkload
from reslint.span import Span

_LONGEST_QUOTE = 60


def decimal(numerator: int, denominator: int, places: int = 2) -> str:
    """The quotient, rounded, without trailing zeros."""
    whole, fraction = divmod((abs(numerator) * 10**places * 2 + denominator) // (2 * denominator), 10**places)
    return f"{'-' if numerator < 0 else ''}{whole}.{fraction:0{places}}".rstrip("0").rstrip(".")


def size(bytes_: int) -> str:
    """Bytes for people: exact in Mi where that is short, else to two decimals of the largest unit."""
    if abs(bytes_) < 10 * 2**30 and bytes_ % 2**20 == 0 and bytes_ % 2**28:
        return f"{bytes_ >> 20}Mi"
    for suffix, bits in reversed(BINARY_SUFFIXES.items()):
        if abs(bytes_) >= 1 << bits:
            return decimal(bytes_, 1 << bits) + suffix
    return str(bytes_)


def amount(resource: str, quantity: Quantity) -> str:
    """A computed amount for people. `resource` may be a quota's key."""
    name = resource.removeprefix("requests.").removeprefix("limits.")
    if name == CPU:
        return f"{quantity.milli}m" if quantity.milli % 1000 else str(quantity.value)
    if name in ("pods", "count/pods") or is_extended(name):
        return decimal(quantity.nanos, NANO)
    step = 10**6 if abs(quantity.value) >= MIB else 1000
    if abs(quantity.value) < KIB or (quantity.format == "DecimalSI" and quantity.nanos % (NANO * step) == 0):
        return str(quantity)
    return size(quantity.value)


def at_least(resource: str, quantity: Quantity) -> str:
    """An amount that is compared with a bound, or is to be copied into a manifest: never rounded down."""
    text = amount(resource, quantity)
    return text if not text.endswith("i") or parse_quantity(text) == quantity else f"{quantity.mebibytes}Mi"


def amount_of(resource: str, quantity: Quantity) -> str:
    """ "2 CPUs", "500m of CPU" or "1Gi of memory"."""
    if resource == CPU and not quantity.milli % 1000:
        return counted(quantity.value, "CPU")
    return f"{amount(resource, quantity)} of {noun(resource)}"


def shown(resource: str, value: Value) -> str:
    return value.written or amount(resource, value.quantity)


def noun(resource: str) -> str:
    return "CPU" if resource == CPU else resource if resource == MEMORY else f"`{resource}`"


def field_name(field: str) -> str:
    """ "CPU request" for "requests.cpu"."""
    side, _, resource = field.partition(".")
    is_phrase = side in ("requests", "limits", "target")
    return f"{noun(resource)} {side.removesuffix('s')}" if is_phrase else f"`{field}`"


def quoted(text: str) -> str:
    text = text.replace("\n", "\\n")
    return f"`{text[:_LONGEST_QUOTE]}…`" if len(text) > _LONGEST_QUOTE else f"`{text}`" if text else '`""`'


def listing(items: Iterable[str], last: str = "and") -> str:
    *others, final = list(items) or [""]
    return f"{', '.join(others)} {last} {final}" if others else final


def listing_of_some(names: Sequence[str], most: int) -> str:
    """Where there are more than `most`, the last place counts the rest."""
    return listing(names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} more"])


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def refuses(admitted: AdmittedWorkload) -> str:
    return "Kubernetes refuses the pod" if admitted.meta.kind == "Pod" else "Kubernetes refuses every pod"


def whose(admitted: AdmittedWorkload, container: str | None) -> str:
    """What goes before a field's name, where it is not that of a container in the manifest."""
    found = admitted.pod.container(container)
    return "pod-level " if found is None else f"the injected {found.name}'s " if found.injected_by else ""


def is_own(value: Value | None) -> bool:
    """Whether the number is written for this workload, and not in a policy that many share."""
    return value is not None and value.span is not None and not value.origin.startswith(("LimitRange/", "Runtime"))


def largest(admitted: AdmittedWorkload, field: str) -> Value | None:
    """The value that adds most to the pod's total of a field such as "limits.cpu"."""
    side, _, resource = field.partition(".")
    values = ((block.requests if side == "requests" else block.limits).get(resource) for block in admitted.pod.blocks())
    return max(filter(None, values), key=lambda value: value.quantity, default=None)


def place_of(admitted: AdmittedWorkload, container: str | None, *values: Value | None) -> Span:
    """The first of these values that the workload writes itself, or else the container's name."""
    for value in values:
        if value and value.span and is_own(value):
            return value.span
    found = admitted.pod.container(container)
    return found.span if found else admitted.pod.pod_level().span or admitted.meta.span


def source_of(field: str, value: Value | None, *, interchangeable: bool = False) -> tuple[Related, ...]:
    """Points at where a value comes from."""
    if value is None or value.span is None:
        return ()
    if value.origin.startswith("LimitRange/"):
        return (Related(f"the container sets no {field_name(field)}, so it gets this one", value.span),)
    if value.origin == FROM_LIMIT:
        return (Related(f"with no {field_name(field)} written, this limit is copied to it", value.span),)
    return (Related(f"the {field_name(field)}", value.span, interchangeable and value.origin == MANIFEST),)
