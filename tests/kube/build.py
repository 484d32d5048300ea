"""Short ways to write the model's objects. Amounts are written as "cpu=1 memory=1Gi"."""

from reslint.kube.limitrange import LimitRange, LimitRangeItem
from reslint.kube.objects import Meta
from reslint.kube.pod import Container, Pod
from reslint.kube.quantity import parse_quantity
from reslint.kube.resources import Resources, Value
from reslint.span import Span, Text

SPAN = Span("test.yaml")


def text(value):
    return Text(value, SPAN)


def value(written):
    return Value(parse_quantity(written), SPAN, written=written)


def values(written):
    return {name: value(amount) for name, amount in (pair.split("=") for pair in written.split())}


def resources(requests="", limits=""):
    return Resources(values(requests), values(limits))


def app(requests="", limits="", **fields):
    return Container("", "app", resources(requests, limits), **fields)


def init(requests="", limits="", **fields):
    return app(requests, limits, **fields)._replace(role="init")


def sidecar(requests="", limits=""):
    return app(requests, limits)._replace(role="sidecar")


def pod(*containers, **fields):
    """The containers are named by role and position: init0, app1."""
    return Pod(tuple(c._replace(name=f"{c.role}{index}") for index, c in enumerate(containers)), **fields)


def item(type="Container", **fields):
    return LimitRangeItem(text(type), {field: values(written) for field, written in fields.items()})


def limit_range(type="Container", name="range", **fields):
    return LimitRange(Meta("LimitRange", name), (item(type, **fields),))


def shown(amounts):
    """Quantities or values by name, in canonical text."""
    return " ".join(f"{name}={getattr(amount, 'quantity', amount)}" for name, amount in sorted(amounts.items()))


def reasons(refusals):
    return [refusal.reason for refusal in refusals]
