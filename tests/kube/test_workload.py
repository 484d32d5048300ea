import pytest

from reslint.kube.workload import IntOrPercent, RollingUpdate, Scale, pod_counts, rollout_step

QUARTER, NONE = IntOrPercent(25, percent=True), IntOrPercent(0)
DEFAULT = RollingUpdate(QUARTER, QUARTER)


@pytest.mark.parametrize(("replicas", "step"), [(0, (0, 0)), (1, (1, 0)), (3, (1, 0)), (4, (1, 1)), (10, (3, 2))])
def test_surge_rounds_up_and_unavailable_down(replicas, step):
    assert rollout_step(Scale(rolling_update=DEFAULT), replicas) == step


def test_one_pod_may_stop_where_both_come_to_zero():
    assert rollout_step(Scale(rolling_update=RollingUpdate(NONE, QUARTER)), 3) == (0, 1)


def test_a_daemon_set_rounds_unavailable_up():
    assert rollout_step(Scale(per_node=True, rolling_update=RollingUpdate(NONE, QUARTER)), 10) == (0, 3)


@pytest.mark.parametrize(
    ("scale", "bounds", "counts"),
    [
        (Scale(3), None, (3, 3, 3)),
        (Scale(3, rolling_update=DEFAULT), None, (3, 3, 4)),
        (Scale(2, rolling_update=RollingUpdate(IntOrPercent(5), NONE)), None, (2, 2, 4)),
        (Scale(1, rolling_update=DEFAULT), (2, 10), (2, 10, 13)),
        (Scale(20), (2, 10), (10, 10, 10)),
        (Scale(0), (2, 10), (0, 0, 0)),
        (Scale(0), (0, 10), (0, 10, 10)),
        (Scale(per_node=True), None, (5, 5, 5)),
    ],
)
def test_pods_at_rest_scaled_up_and_at_the_peak(scale, bounds, counts):
    assert pod_counts(scale, bounds, nodes=5) == counts
