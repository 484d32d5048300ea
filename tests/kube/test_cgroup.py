import pytest

from reslint.kube.cgroup import DEFAULTS, container_cgroup, pod_cgroup, throttling, unbounded
from reslint.settings import CgroupOptions
from tests.kube.build import app, init, pod, resources, sidecar, values

LINEAR = CgroupOptions(weight_conversion="linear")
BOTH = "cpu=1 memory=1Gi"


def cgroup_of(container, options=DEFAULTS, **fields):
    return container_cgroup(pod(container, **fields), container, options)


@pytest.mark.parametrize(
    ("cpu", "shares", "linear", "quadratic"),
    [
        *(("0", 2, 1, 1), ("2m", 2, 1, 1), ("10m", 10, 1, 4), ("50m", 51, 2, 11), ("100m", 102, 4, 17)),
        *(("250m", 256, 10, 35), ("500m", 512, 20, 59), ("1", 1024, 39, 100), ("2", 2048, 79, 174)),
        *(("4", 4096, 157, 303), ("8", 8192, 313, 532), ("256", 262144, 10000, 10000), ("300", 262144, 10000, 10000)),
    ],
)
def test_shares_and_both_weights(cpu, shares, linear, quadratic):
    container = app(f"cpu={cpu}")
    assert cgroup_of(container)[:2] == (shares, quadratic)
    assert cgroup_of(container, LINEAR)[:2] == (shares, linear)
    assert pod_cgroup(pod(container))[:2] == (shares, linear)


def test_shares_round_down():
    assert cgroup_of(app("cpu=200m")).shares == 204


@pytest.mark.parametrize(("cpu", "weight"), [("28m", 1), ("29m", 2), ("750m", 30)])
def test_pod_weight(cpu, weight):
    assert pod_cgroup(pod(app(f"cpu={cpu}"))).weight == weight


def test_the_files_of_a_container_with_nothing_set():
    cgroup = cgroup_of(app())
    assert cgroup.v2() == {"cpu.weight": "1", "cpu.max": "max 100000", "memory.max": "max"}
    assert cgroup.v1() == {
        "cpu.shares": "2",
        "cpu.cfs_quota_us": "-1",
        "cpu.cfs_period_us": "100000",
        "memory.limit_in_bytes": "-1",
    }


@pytest.mark.parametrize(
    ("limit", "period", "cpu_max"),
    [
        *(("250m", 100_000, "25000 100000"), ("250m", 20_000, "5000 20000")),
        *(("5m", 100_000, "1000 100000"), ("0", 100_000, "max 100000")),
    ],
)
def test_quota(limit, period, cpu_max):
    assert cgroup_of(app(limits=f"cpu={limit}"), CgroupOptions(period)).v2()["cpu.max"] == cpu_max


@pytest.mark.parametrize(
    ("limit", "threads", "running", "frozen"),
    [("250m", 4, 6250, 93_750), ("500m", 8, 6250, 93_750), ("250m", 1, 25_000, 75_000), ("2", 1, 100_000, 0)],
)
def test_busy_threads_spend_the_quota_together(limit, threads, running, frozen):
    cgroup = cgroup_of(app(limits=f"cpu={limit}"))
    assert throttling(cgroup.quota, cgroup.period, threads) == (running, frozen)


def test_a_container_with_no_limit_gets_that_of_the_pod():
    cgroup = cgroup_of(app(), resources=resources(limits="cpu=2 memory=1Gi"))
    assert (cgroup.shares, cgroup.quota, cgroup.memory) == (2048, 200_000, 2**30)


@pytest.mark.parametrize(
    ("admitted", "free"),
    [
        (pod(app(BOTH, BOTH)), []),
        (pod(app(BOTH, BOTH), app("cpu=1", "cpu=1")), ["memory"]),
        (pod(app(BOTH, BOTH), app(limits="cpu=0 memory=1Gi")), ["cpu"]),
        (pod(init(), app(BOTH, BOTH)), ["cpu", "memory"]),
        (pod(sidecar(BOTH, BOTH), init(), app(BOTH, BOTH)), []),
        (pod(init(), sidecar(BOTH, BOTH), app(BOTH, BOTH)), ["cpu", "memory"]),
        (pod(app(), resources=resources("memory=1Gi", "memory=1Gi")), ["cpu"]),
    ],
)
def test_a_pod_is_limited_only_where_every_container_is(admitted, free):
    cgroup = pod_cgroup(admitted)
    assert unbounded(admitted) == free
    assert (cgroup.quota is None, cgroup.memory is None) == ("cpu" in free, "memory" in free)


def test_a_pod_cgroup_holds_the_totals_with_overhead():
    cgroup = pod_cgroup(pod(app(BOTH, BOTH), app(BOTH, BOTH), overhead=values("cpu=250m memory=1Gi")))
    assert (cgroup.shares, cgroup.quota, cgroup.memory) == (2304, 225_000, 3 * 2**30)


def test_a_best_effort_pod_has_the_least_shares_whatever_its_overhead():
    assert pod_cgroup(pod(app(), overhead=values(BOTH))).shares == 2
