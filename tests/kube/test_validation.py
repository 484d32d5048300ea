import pytest

from reslint.kube.pod import ResizePolicy, ResourceFieldRef, Volume
from reslint.kube.validation import validate_pod
from tests.kube.build import SPAN, app, init, pod, reasons, resources, text, value


def resizing(*policies):
    return app(resize_policy=tuple(ResizePolicy(*map(text, policy.split("="))) for policy in policies))


def with_volume(**fields):
    return pod(app(), volumes=(Volume("data", **fields),))


@pytest.mark.parametrize(
    ("requests", "limits", "reason"),
    [
        ("cpu=1", "cpu=1000m", None),
        ("cpu=1001m", "cpu=1", "request-above-limit"),
        ("cpu=1m", "cpu=0", "request-above-limit"),
        ("memory=-1", "", "negative"),
        *((f"{name}=1", "", "unknown-resource") for name in ("CPU", "gpu", "storage", "pods")),
        ("", "requests.example.com/gpu=1", "unknown-resource"),
        ("example.kubernetes.io/slot=500m", "", None),
        ("", "example.com/gpu=1", None),
        ("example.com/gpu=1", "", "limit-required"),
        ("example.com/gpu=1", "example.com/gpu=2", "request-differs-from-limit"),
        ("", "example.com/gpu=500m", "not-an-integer"),
        ("cpu=1", "hugepages-2Mi=4Mi", None),
        ("cpu=1", "hugepages-2Mi=3Mi", "not-a-page-multiple"),
        ("cpu=1", "hugepages-big=0", "not-a-page-multiple"),
        ("", "hugepages-2Mi=4Mi", "hugepages-alone"),
    ],
)
def test_a_container(requests, limits, reason):
    assert reasons(validate_pod(pod(app(requests, limits)))) == ([reason] if reason else [])


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        (pod(app(), resources=resources("ephemeral-storage=1Gi")), "not-a-pod-level-resource"),
        (pod(app(), resources=resources()._replace(claims=SPAN)), "pod-level-claims"),
        (pod(app(), resources=resources(), windows=True), "pod-level-on-windows"),
        (pod(app("cpu=1"), app("cpu=1"), resources=resources("cpu=1500m")), "below-containers"),
        (pod(app(limits="cpu=2"), resources=resources(limits="cpu=1")), "above-pod-limit"),
        (pod(init(limits="cpu=2"), app(), resources=resources(limits="cpu=1")), None),
        (pod(app(limits="cpu=1"), app(limits="cpu=1"), resources=resources(limits="cpu=1")), None),
        (pod(app(), ephemeral_resources={"debug": SPAN}), "ephemeral-resources"),
        (pod(resizing("cpu=NotRequired", "memory=RestartContainer")), None),
        (pod(resizing("cpu=NotRequired", "cpu=NotRequired")), "resize-duplicate"),
        (pod(resizing("storage=NotRequired")), "resize-resource"),
        (pod(resizing("cpu=")), "resize-policy"),
        (pod(resizing("cpu=RestartContainer"), restart_policy="Never"), "resize-never"),
        (with_volume(resource_fields=(ResourceFieldRef(text("limits.cpu")),)), "field-ref-container"),
        (with_volume(resource_fields=(ResourceFieldRef(text("cpu"), None, "app0"),)), "field-ref-resource"),
        (with_volume(resource_fields=(ResourceFieldRef(text("limits.cpu"), value("2"), "app0"),)), "field-ref-divisor"),
        (with_volume(in_memory=True, size_limit=value("0")), None),
        (with_volume(in_memory=True, size_limit=value("-1Mi")), "negative"),
    ],
)
def test_the_rest_of_a_pod(written, reason):
    assert reasons(validate_pod(written)) == ([reason] if reason else [])


@pytest.mark.parametrize(("policy", "refused_in"), [("Always", []), ("Never", [33]), ("always", [33, 35])])
def test_the_restart_policy_of_an_init_container_by_version(policy, refused_in):
    written = pod(init(restart_policy=text(policy)), app())
    assert [minor for minor in (33, 34, 35) if any(validate_pod(written, (1, minor)))] == refused_in
