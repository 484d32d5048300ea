import pytest

from reslint.kube.limitrange import apply_defaults, validate_limit_range, violations
from tests.kube.build import app, init, item, limit_range, pod, reasons, shown, values


def ratio(amount, **fields):
    return limit_range(maxLimitRequestRatio=f"cpu={amount}", **fields)


@pytest.mark.parametrize(
    ("policy", "requests", "limits"),
    [
        (limit_range(max="cpu=2"), "cpu=2", "cpu=2"),
        (limit_range(min="cpu=100m", max="cpu=2"), "cpu=2", "cpu=2"),
        (limit_range(min="cpu=100m"), "cpu=100m", ""),
        (limit_range(default="cpu=1", max="cpu=2"), "cpu=1", "cpu=1"),
        (limit_range(defaultRequest="cpu=1", max="cpu=2"), "cpu=1", "cpu=2"),
        (limit_range("Pod", max="cpu=2"), "", ""),
    ],
)
def test_a_limit_range_fills_its_own_gaps(policy, requests, limits):
    found = apply_defaults(pod(app()), [policy]).containers[0].resources
    assert (shown(found.requests), shown(found.limits)) == (requests, limits)


@pytest.mark.parametrize(
    ("policy", "admitted", "expected"),
    [
        (limit_range(min="cpu=1", max="cpu=1"), pod(app("cpu=1", "cpu=1")), []),
        (limit_range(min="cpu=1"), pod(init("cpu=999m"), app("cpu=1")), [("below-min", "requests.cpu", "init0")]),
        (limit_range(max="cpu=1"), pod(app("cpu=1", "cpu=2")), [("above-max", "limits.cpu", "app0")]),
        (limit_range(max="cpu=1"), pod(app("cpu=0", "cpu=0")), []),
        (ratio("2"), pod(app("cpu=1", "cpu=2")), []),
        (ratio("2"), pod(app("cpu=1", "cpu=2001m")), [("above-ratio", "limits.cpu", "app0")]),
        (ratio("2"), pod(app("cpu=0", "cpu=1")), [("above-ratio", "requests.cpu", "app0")]),
        # In doubles, 4030 / 1000 * 1000 is a little more than 4030.
        (ratio("4.03"), pod(app("cpu=1", "cpu=4.03")), [("above-ratio", "limits.cpu", "app0")]),
        (limit_range("Pod", max="cpu=1"), pod(app()), [("above-max", "limits.cpu", None)]),
        (limit_range("Pod", max="cpu=1"), pod(app("cpu=1", "cpu=1"), app(), overhead=values("cpu=1")), []),
        (
            limit_range("Pod", max="cpu=1"),
            pod(app("cpu=1", "cpu=1"), app("cpu=1")),
            [("above-max", "requests.cpu", None)],
        ),
    ],
)
def test_bounds(policy, admitted, expected):
    assert [refusal[:3] for refusal in violations(admitted, policy)] == expected


@pytest.mark.parametrize(
    ("policy", "reason"),
    [
        (limit_range(min="cpu=1", defaultRequest="cpu=1", default="cpu=1", max="cpu=1"), None),
        (limit_range(min="cpu=2", max="cpu=1"), "out-of-order"),
        (limit_range(defaultRequest="cpu=2", default="cpu=1"), "out-of-order"),
        (limit_range("container"), "limit-type"),
        (limit_range("example.com/Thing"), None),
        (limit_range()._replace(items=(item(), item())), "duplicate-type"),
        (limit_range("Pod", default="cpu=1"), "default-for-pod"),
        (limit_range("PersistentVolumeClaim"), "storage-required"),
        (limit_range("PersistentVolumeClaim", max="storage=1Gi"), None),
        (limit_range(max="storage=1Gi"), "unknown-resource"),
        (ratio("999m"), "ratio-below-one"),
        (ratio("2", min="cpu=1", max="cpu=2"), None),
        (ratio("3", min="cpu=1", max="cpu=2"), "ratio-above-range"),
        (ratio("3", min="cpu=0", max="cpu=2"), None),
        (limit_range(defaultRequest="example.com/gpu=1", max="example.com/gpu=2"), "default-differs"),
    ],
)
def test_validity(policy, reason):
    assert reasons(validate_limit_range(policy)) == ([reason] if reason else [])
