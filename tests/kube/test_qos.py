import pytest

from reslint.kube.admission import admit
from reslint.kube.qos import obstacles, qos_class
from tests.kube.build import app, init, pod, resources, values

BOTH = "cpu=200m memory=250Mi"


@pytest.mark.parametrize(
    ("written", "qos"),
    [
        (pod(app(BOTH, "cpu=300m memory=400Mi")), "Burstable"),
        (pod(app(BOTH, BOTH)), "Guaranteed"),
        (pod(app(BOTH, "cpu=200m memory=400Mi")), "Burstable"),
        (pod(app("cpu=200m", "cpu=200m")), "Burstable"),
        (pod(app()), "BestEffort"),
        (pod(app(limits=BOTH)), "Guaranteed"),
        (pod(init(), app(limits=BOTH)), "Burstable"),
        (pod(app("cpu=0", BOTH)), "Burstable"),
        (pod(app("cpu=0", "cpu=0 memory=0")), "BestEffort"),
        (pod(app(limits="example.com/gpu=1 ephemeral-storage=1Gi")), "BestEffort"),
        (pod(app(), overhead=values(BOTH)), "BestEffort"),
        (pod(app(limits=BOTH), resources=resources()), "BestEffort"),
        (pod(app(limits=BOTH), resources=resources(BOTH)), "Burstable"),
        (pod(app(), resources=resources(limits=BOTH)), "Guaranteed"),
    ],
)
def test_class(written, qos):
    assert qos_class(admit(written).pod) == qos


def test_obstacles_name_each_container_and_resource():
    found = obstacles(pod(init("memory=1Gi", "memory=1Gi"), app(BOTH, "cpu=200m memory=400Mi")))
    assert [(each.container.name, each.resource) for each in found] == [("init0", "cpu"), ("app1", "memory")]
