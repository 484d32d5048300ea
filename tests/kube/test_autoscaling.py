import pytest

from reslint.kube.autoscaling import Metric, Target, VerticalAutoscaler, ceiling, threshold, without_request
from reslint.kube.objects import Meta
from reslint.kube.quantity import parse_quantity
from tests.kube.build import SPAN, app, init, pod, resources, sidecar

HALF = Metric("cpu", SPAN, utilization=50)


def quantity(written):
    return written and parse_quantity(written)


@pytest.mark.parametrize(
    ("admitted", "metric", "lacking", "target"),
    [
        (pod(init("cpu=4"), sidecar("cpu=200m"), app("cpu=1")), HALF, [], "600m"),
        (pod(init(), sidecar(), app("cpu=1")), HALF, ["sidecar1"], None),
        (pod(app("cpu=0"), app("cpu=1")), HALF, [], "500m"),
        (pod(app("cpu=0")), HALF, ["app0"], None),
        (pod(app(), resources=resources("cpu=2")), HALF, [], "1"),
        (pod(app(), app("cpu=1")), HALF._replace(container="app1"), [], "500m"),
        (pod(app(), resources=resources("cpu=2")), HALF._replace(container="app0"), ["app0"], None),
        (pod(app("cpu=1")), HALF._replace(container="absent"), [], None),
    ],
)
def test_utilization_is_a_share_of_the_requests_of_running_containers(admitted, metric, lacking, target):
    assert [container.name for container in without_request(admitted, metric)] == lacking
    assert threshold(admitted, metric) == quantity(target)


def test_an_average_value_needs_no_request():
    assert threshold(pod(app()), Metric("cpu", SPAN, average_value=quantity("300m"))) == quantity("300m")


@pytest.mark.parametrize(
    ("admitted", "most"),
    [
        (pod(init(), sidecar("cpu=1", "cpu=1"), app("cpu=1", "cpu=2")), "3"),
        (pod(app("cpu=1", "cpu=2"), app("cpu=1")), None),
        (pod(app(), app(), resources=resources("cpu=1", "cpu=2")), "2"),
    ],
)
def test_limits_cap_the_usage(admitted, most):
    assert ceiling(admitted, HALF) == quantity(most)


def test_a_vertical_autoscaler_controls_both_resources_unless_told_otherwise():
    vpa = VerticalAutoscaler(Meta("VerticalPodAutoscaler", "web"), Target("Deployment", "web"))
    assert vpa.controls("app") == ("cpu", "memory")
    assert vpa._replace(update_mode="Off").controls("app") == ()
    selective = vpa._replace(policies={"*": ("memory",), "proxy": ()})
    assert (selective.controls("app"), selective.controls("proxy")) == (("memory",), ())
