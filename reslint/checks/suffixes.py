"""Which amounts can only be a slip of the unit, so that other rules can leave their consequences alone."""

from reslint.kube.quantity import BINARY_SUFFIXES, MIB, NANO, Quantity, split_suffix
from reslint.kube.resources import CPU, MEMORY, Value
from reslint.model.admitted import AdmittedWorkload
from reslint.settings import Settings

_RULE = "wrong-unit"
DECIMAL_BYTE_SUFFIXES = ("k", "M", "G", "T", "P")
# From here on, a bare number of cores may be meant as millicores.
MANY_CORES = 50


def is_too_small(quantity: Quantity) -> bool:
    return 0 < quantity.nanos < MIB * NANO


def is_cpu_in_bytes(text: str, quantity: Quantity) -> bool:
    return quantity.nanos >= 1000 * NANO and split_suffix(text)[1] in (*BINARY_SUFFIXES, *DECIMAL_BYTE_SUFFIXES[1:])


def has_wrong_unit(resource: str, value: Value | None) -> bool:
    """`resource` may be a quota's key."""
    name = resource.removeprefix("requests.").removeprefix("limits.")
    if value is None:
        return False
    return (
        is_cpu_in_bytes(str(value), value.quantity) if name == CPU else name == MEMORY and is_too_small(value.quantity)
    )


def units_are_reported(settings: Settings) -> bool:
    """With `wrong-unit` turned off, what follows from a wrong unit is all that the user would hear of it."""
    is_on = True
    for choice in (settings.rules, settings.rule_flags):
        is_kept = is_on if choice.select is None else _RULE in choice.select
        is_on = (is_kept or _RULE in choice.extend_select) and _RULE not in choice.ignore
    return is_on


def follows_from_unit(admitted: AdmittedWorkload, resource: str, *values: Value | None) -> bool:
    """Whether `wrong-unit` reports one of these values. It never reports on the config's `context`."""
    unreported = {match.source.path for match in admitted.scope.matches if match.is_context}
    return units_are_reported(admitted.settings) and any(
        value and value.span and value.span.path not in unreported
        for value in values
        if has_wrong_unit(resource, value)
    )
