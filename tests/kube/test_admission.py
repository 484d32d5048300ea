import pytest

from reslint.kube.admission import admit
from reslint.kube.objects import Meta, PriorityClass, RuntimeClass
from reslint.kube.pod import Container
from tests.kube.build import SPAN, app, init, limit_range, pod, reasons, resources, shown, sidecar, values

DEFAULTS = limit_range(default="cpu=500m", defaultRequest="cpu=100m")


def sandbox(overhead):
    return RuntimeClass(Meta("RuntimeClass", "sandbox"), values(overhead))


def both_sides(found):
    return shown(found.requests), shown(found.limits)


@pytest.mark.parametrize(
    ("container", "ranges", "expected", "origin"),
    [
        (app(limits="cpu=2"), [DEFAULTS], ("cpu=2", "cpu=2"), "limit"),
        (app("cpu=0", "cpu=2"), [DEFAULTS], ("cpu=0", "cpu=2"), "manifest"),
        (app("cpu=200m"), [], ("cpu=200m", ""), "manifest"),
        (app("cpu=200m"), [DEFAULTS], ("cpu=200m", "cpu=500m"), "manifest"),
        (init(), [DEFAULTS], ("cpu=100m", "cpu=500m"), "LimitRange/range"),
    ],
)
def test_a_limit_is_copied_before_a_limit_range_fills_the_gaps(container, ranges, expected, origin):
    admitted, refusals = admit(pod(container), ranges)
    found = admitted.containers[0].resources
    assert (both_sides(found), found.requests["cpu"].origin, refusals) == (expected, origin, ())


def test_a_default_limit_below_the_request_is_refused():
    assert reasons(admit(pod(app("cpu=900m")), [DEFAULTS]).refusals) == ["request-above-limit"]


def test_a_fault_in_a_limit_is_not_repeated_for_its_copy():
    assert [refusal.field for refusal in admit(pod(app(limits="gpu=1"))).refusals] == ["limits.gpu"]


def test_a_template_must_be_valid_before_any_default():
    written, ranges = pod(app("example.com/gpu=1")), [limit_range(default="example.com/gpu=1")]
    assert admit(written, ranges).refusals == ()
    assert reasons(admit(written, ranges, in_template=True).refusals) == ["limit-required"]


@pytest.mark.parametrize(
    ("container", "written", "expected"),
    [
        (app("memory=1Gi"), resources(limits="cpu=2"), ("cpu=2 memory=1Gi", "cpu=2")),
        (app(limits="cpu=1"), resources(limits="cpu=2"), ("cpu=1", "cpu=2")),
        (app("memory=1Gi"), resources("cpu=2"), ("cpu=2", "")),
        (app("cpu=1", "hugepages-2Mi=4Mi"), resources("cpu=2"), ("cpu=2 hugepages-2Mi=4Mi", "hugepages-2Mi=4Mi")),
    ],
)
def test_pod_level_defaults(container, written, expected):
    assert both_sides(admit(pod(container, resources=written)).pod.resources) == expected


def test_limits_that_add_up_to_more_than_that_of_the_pod_become_too_large_a_request():
    written = pod(app(limits="cpu=1"), app(limits="cpu=1"), resources=resources(limits="cpu=1"))
    assert reasons(admit(written).refusals) == ["request-above-limit"]


def test_the_stored_pod_has_pod_level_defaults_from_what_a_limit_range_gave():
    admitted = admit(pod(app(), app(), resources=resources(limits="memory=1Gi")), [DEFAULTS])
    assert (both_sides(admitted.pod.resources), admitted.refusals) == (("cpu=200m memory=1Gi", "memory=1Gi"), ())


def test_older_versions_drop_pod_level_resources_and_sidecars():
    written = pod(sidecar(), app(), resources=resources("cpu=1"))
    assert admit(written, version=(1, 33)).pod == written._replace(resources=None)
    assert [container.role for container in admit(written, version=(1, 28)).pod.containers] == ["init", "app"]


def test_an_injected_proxy_gets_the_defaults_too():
    proxy = admit(pod(app()), [DEFAULTS], proxy=Container("proxy", "sidecar")).pod.containers[0]
    assert (proxy.name, both_sides(proxy.resources)) == ("proxy", ("cpu=100m", "cpu=500m"))


def test_the_default_priority_class_is_for_pods_that_name_none():
    usual = PriorityClass(Meta("PriorityClass", "usual"), 10, True)
    classes = [admit(pod(app(), priority_class=name), (), None, usual).pod.priority_class for name in (None, "high")]
    assert classes == ["usual", "high"]


def test_a_runtime_class_sets_the_overhead():
    overhead = admit(pod(app(), runtime_class="sandbox"), (), sandbox("cpu=250m")).pod.overhead
    assert (shown(overhead), overhead["cpu"].origin) == ("cpu=250m", "RuntimeClass/sandbox")


@pytest.mark.parametrize(
    ("own", "of_class", "expected"),
    [
        ("cpu=0.25", "cpu=250m", []),
        ("cpu=1", "cpu=250m", ["overhead-differs"]),
        ("cpu=1", "", ["overhead-without-class"]),
        ("", "gpu=1", ["unknown-resource"]),
        ("", "hugepages-2Mi=2Mi", ["hugepages-alone"]),
        ("", "cpu=1 hugepages-2Mi=3Mi", ["not-a-page-multiple"]),
        ("cpu=-1", "cpu=-1", ["negative"]),
    ],
)
def test_overhead_must_be_valid_and_that_of_the_class(own, of_class, expected):
    written = pod(app(), runtime_class="sandbox", overhead=values(own))
    assert reasons(admit(written, (), sandbox(of_class)).refusals) == expected


def test_an_empty_overhead_is_refused_in_a_pod_and_lost_in_a_template():
    written = pod(app(), overhead_span=SPAN)
    assert reasons(admit(written).refusals) == ["overhead-without-class"]
    assert admit(written, in_template=True).refusals == ()
