import pytest

from reslint.kube.downward import allows_divisor, read_field
from reslint.kube.pod import ResourceFieldRef
from reslint.kube.quantity import parse_quantity
from tests.kube.build import app, pod, resources, text, value


def read(field, admitted, divisor=None, container=None, **allocatable):
    reference = ResourceFieldRef(text(field), divisor and value(divisor), container)
    room = {name: parse_quantity(amount) for name, amount in allocatable.items()}
    return read_field(reference, admitted, admitted.containers[0], room)


@pytest.mark.parametrize(
    ("field", "divisor", "number"),
    [
        *(("requests.cpu", None, 1), ("limits.cpu", "0", 2), ("limits.cpu", "1m", 1500)),
        *(("limits.memory", None, 400_000_000), ("limits.memory", "1Mi", 382), ("requests.memory", "1Mi", 0)),
    ],
)
def test_a_value_is_divided_and_rounded_up(field, divisor, number):
    assert read(field, pod(app("cpu=100m", "cpu=1500m memory=400M")), divisor) == number


def test_a_missing_limit_reads_that_of_the_pod_or_else_the_node():
    assert read("limits.cpu", pod(app(), resources=resources(limits="cpu=3")), cpu="8") == 3
    assert read("limits.cpu", pod(app(limits="cpu=0")), cpu="8") == 8
    assert read("limits.cpu", pod(app())) is None


def test_another_container_can_be_read():
    assert read("limits.cpu", pod(app(limits="cpu=1"), app(limits="cpu=2")), container="app1") == 2


@pytest.mark.parametrize(
    ("field", "allowed", "refused"),
    [
        ("limits.cpu", "1 1m 1000m 0.001 1.0 0", "100m 2 1u 1k 1e-3 +1 01 1. 1e0 +1m"),
        ("limits.memory", "1 1000 1M 1Mi 1024Ki 1.0Ki 1E", "1m 1048576 1e3 2Mi +1Mi 01Ki 1.k"),
    ],
)
def test_a_divisor_is_judged_by_its_text(field, allowed, refused):
    assert [d for d in f"{allowed} {refused}".split() if allows_divisor(field, value(d))] == allowed.split()
