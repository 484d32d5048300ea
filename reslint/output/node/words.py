"""How the parts of `node` write amounts and names."""

from collections.abc import Iterator
from fractions import Fraction

from rich.console import RenderableType

from reslint.kube.pod import Container
from reslint.kube.quantity import Quantity
from reslint.kube.resources import CPU, MEMORY
from reslint.phrases import amount, decimal, size
from reslint.reports.node.placement import Placed

Section = Iterator[RenderableType]


def figure(resource: str, number: int) -> str:
    """Of millicores, bytes or pods."""
    if resource == CPU:
        return amount(CPU, Quantity.of_milli(number))
    return size(number) if resource == MEMORY else str(number)


def title(resource: str) -> str:
    return "CPU" if resource == CPU else resource


def percent(part: Fraction) -> str:
    """Only nothing shows as nothing."""
    return "<0.1%" if 0 < part < Fraction(1, 1000) else f"{float(part):.1%}"


def cores(number: Fraction) -> str:
    return "<0.001" if 0 < number < Fraction(1, 1000) else f"{float(number):.3f}"


def milliseconds(microseconds: int) -> str:
    return f"{decimal(microseconds, 1000)}ms"


def name_of(placed: Placed, container: Container | None = None) -> str:
    """A pod's only container goes without saying."""
    is_only = container is None or list(placed.admitted.pod.running()) == [container]
    name = placed.label if is_only or container is None else f"{placed.label}:{container.name}"
    return f"{name} ×{placed.running}" if placed.running > 1 else name
