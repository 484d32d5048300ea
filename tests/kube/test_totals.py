import pytest

from reslint.kube.totals import aggregate, totals
from tests.kube.build import app, init, pod, resources, shown, sidecar, values


@pytest.mark.parametrize(
    ("containers", "total", "peak"),
    [
        ([sidecar("cpu=100m"), init("cpu=500m"), sidecar("cpu=50m"), app("cpu=200m")], "600m", "init1"),
        ([init("cpu=500m"), sidecar("cpu=100m"), sidecar("cpu=50m"), app("cpu=200m")], "500m", "init0"),
        ([sidecar("cpu=100m"), sidecar("cpu=50m"), init("cpu=500m"), app("cpu=200m")], "650m", "init2"),
        ([init("cpu=300m"), init("cpu=400m"), app("cpu=200m")], "400m", "init1"),
        ([init("cpu=300m"), sidecar("cpu=100m"), app("cpu=200m"), app()], "300m", None),
    ],
)
def test_an_init_container_counts_with_the_sidecars_before_it(containers, total, peak):
    found = aggregate(pod(*containers).containers, "requests", "cpu")
    assert (str(found.amount), found.peak and found.peak.name) == (total, peak)


def test_a_container_with_no_limit_adds_nothing():
    assert shown(totals(pod(app(limits="cpu=1"), app()), "limits")) == "cpu=1"


def test_a_pod_level_value_replaces_the_containers_for_its_resource_alone():
    whole = pod(app("cpu=1 memory=1Gi"), resources=resources("cpu=3"))
    assert shown(totals(whole, "requests")) == "cpu=3 memory=1Gi"


def test_overhead_adds_to_every_request_and_only_to_a_limit_that_is_set():
    sandboxed = pod(app("cpu=1", "cpu=2"), overhead=values("cpu=250m memory=120Mi"))
    assert shown(totals(sandboxed, "requests")) == "cpu=1250m memory=120Mi"
    assert shown(totals(sandboxed, "limits")) == "cpu=2250m"
