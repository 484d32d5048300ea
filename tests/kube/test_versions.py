"""The versions that no server could be run for. The expected values follow the source that the table names."""

import pytest

from reslint.kube.admission import admit
from reslint.kube.oom import oom_score_adj
from reslint.kube.pod import ResizePolicy
from reslint.kube.qos import qos_class
from tests.kube.build import app, init, limit_range, pod, reasons, resources, shown, sidecar, text

WHOLE = "cpu=1 memory=1Gi"
SMALL = [limit_range(defaultRequest="cpu=100m memory=128Mi")]
BOUNDED = resources(limits="cpu=2 memory=2Gi")


def outcome(written, limit_ranges, version):
    stored, refusals = admit(written, limit_ranges, version=version)
    return "refused" if refusals else (qos_class(stored), shown(stored.pod_level().requests))


@pytest.mark.parametrize(
    ("written", "limit_ranges", "before", "after"),
    [
        (pod(app(limits=WHOLE), resources=resources()), [], ("BestEffort", ""), ("Guaranteed", "")),
        (pod(app(limits=WHOLE), resources=resources(WHOLE)), [], ("Burstable", WHOLE), ("Guaranteed", WHOLE)),
        (
            pod(app(), resources=BOUNDED),
            SMALL,
            ("Guaranteed", "cpu=2 memory=2Gi"),
            ("Burstable", "cpu=100m memory=128Mi"),
        ),
        (
            pod(app(), app("cpu=500m memory=1Gi"), resources=BOUNDED),
            SMALL,
            "refused",
            ("Burstable", "cpu=600m memory=1152Mi"),
        ),
        (pod(app("memory=1Gi"), resources=resources("cpu=1")), [], ("Burstable", "cpu=1"), ("Burstable", WHOLE)),
    ],
)
def test_pod_level_defaults_change_in_1_37(written, limit_ranges, before, after):
    assert [outcome(written, limit_ranges, (1, minor)) for minor in (36, 37)] == [before, after]


@pytest.mark.parametrize(
    ("containers", "limits"),
    [
        ([app("cpu=1", "cpu=2"), app("cpu=1", "cpu=2")], "cpu=4"),
        ([app(limits="cpu=1")], "cpu=3"),
        ([init(), app(limits="cpu=1")], ""),
    ],
)
def test_a_pod_level_limit_comes_from_containers_that_all_have_one(containers, limits):
    stored = admit(pod(*containers, resources=resources("cpu=3")), version=(1, 37)).pod
    assert shown(stored.pod_level().limits) == limits


@pytest.mark.parametrize(("minor", "refused"), [(35, []), (36, ["resize-init"])])
def test_an_init_container_cannot_restart_on_a_resize_from_1_36(minor, refused):
    restarts = (ResizePolicy(text("cpu"), text("RestartContainer")),)
    written = pod(init(resize_policy=restarts), sidecar()._replace(resize_policy=restarts), app())
    assert reasons(admit(written, version=(1, minor)).refusals) == refused


@pytest.mark.parametrize(("minor", "score"), [(31, 900), (32, 500)])
def test_the_score_of_a_sidecar_follows_the_app_from_1_32(minor, score):
    stored = admit(pod(sidecar("memory=1Gi"), app("memory=5Gi")), version=(1, minor)).pod
    assert oom_score_adj(stored, stored.containers[0], 10 * 2**30, (1, minor)) == score
