import pytest

from reslint.kube.objects import Meta
from reslint.kube.quota import ResourceQuota, ScopeRequirement, charge, covers, unspecified, validate_quota
from tests.kube.build import app, init, pod, reasons, resources, shown, text, values


def quota(hard, *scopes):
    return ResourceQuota(Meta("ResourceQuota", "quota"), values(hard), scopes)


def scope(name, operator=None, *classes):
    return ScopeRequirement(text(name), operator or "Exists", classes, in_selector=operator is not None)


def test_a_pod_is_charged_its_totals_and_no_limit_of_an_extended_resource():
    admitted = pod(app("cpu=1 example.com/gpu=1", "cpu=2 example.com/gpu=1"), overhead=values("cpu=1"))
    assert shown(charge(admitted)) == "count/pods=1 limits.cpu=3 pods=1 requests.cpu=2 requests.example.com/gpu=1"


@pytest.mark.parametrize(
    ("admitted", "gaps"),
    [
        (pod(init("cpu=1"), app(limits="memory=1Gi")), [("init0", "limits.memory"), ("app1", "cpu")]),
        (pod(app("cpu=0", "memory=0")), []),
        (pod(app(), resources=resources("memory=1Gi")), []),
    ],
)
def test_every_container_must_state_the_cpu_and_memory_that_are_tracked(admitted, gaps):
    tracking = quota("cpu=1 limits.memory=1Gi ephemeral-storage=1Gi")
    assert [(container.name, key) for container, key in unspecified(tracking, admitted)] == gaps


@pytest.mark.parametrize(
    ("scopes", "expected"),
    [
        ([], "bare job high"),
        ([scope("Terminating")], "job"),
        ([scope("NotTerminating")], "bare high"),
        ([scope("BestEffort")], "bare"),
        ([scope("NotBestEffort"), scope("NotTerminating")], "high"),
        ([scope("PriorityClass")], "high"),
        ([scope("PriorityClass", "In", "high")], "high"),
        ([scope("PriorityClass", "NotIn", "high")], "bare job"),
        ([scope("PriorityClass", "DoesNotExist")], "bare job"),
        ([scope("CrossNamespacePodAffinity")], "job"),
        ([scope("VolumeAttributesClass")], ""),
    ],
)
def test_scopes(scopes, expected):
    pods = {
        "bare": pod(app()),
        "job": pod(app("cpu=1"), has_deadline=True, cross_namespace_affinity=True),
        "high": pod(app("cpu=1"), priority_class="high"),
    }
    assert [name for name in pods if covers(quota("pods=1", *scopes), pods[name])] == expected.split()


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        (quota("cpu=1 limits.example.com/gpu=1 requests.hugepages-2Mi=2Mi count/pods=1"), None),
        *((quota(f"{key}=1"), "unknown-resource") for key in ("request.cpu", "storage", "limits.hugepages-2Mi")),
        (quota("cpu=-1"), "negative"),
        (quota("pods=1.5"), "not-an-integer"),
        (quota("pods=1", scope("Burstable")), "unknown-scope"),
        (quota("pods=1", scope("BestEffort", "DoesNotExist")), "scope-operator"),
        (quota("pods=1", scope("PriorityClass", "In")), "scope-values"),
        (quota("cpu=1", scope("BestEffort")), "scope-resource"),
        (quota("ephemeral-storage=1Gi", scope("Terminating")), "scope-resource"),
        (quota("pods=1", scope("BestEffort"), scope("NotBestEffort")), "conflicting-scopes"),
        (quota("pods=1", scope("BestEffort"), scope("NotBestEffort", "Exists")), None),
    ],
)
def test_validity(written, reason):
    assert reasons(validate_quota(written)) == ([reason] if reason else [])
