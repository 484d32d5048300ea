import pytest

from tests.checks.support import (
    GUARANTEED,
    check,
    container,
    cron_job,
    init,
    namespace,
    only,
    pod,
    rules,
    sidecar,
    vpa,
    workload,
)
from tests.support import HEALTHY, limit_range


@pytest.mark.parametrize("text", [pod(""), pod("{}"), workload(""), workload("", kind="Rollout"), cron_job("")])
def test_nothing_set_is_one_finding(project, text):
    found = only(project, text)
    assert (found.rule, found.level, found.marked, found.container) == ("missing-requests", "warning", "app", "app")
    assert found.message.startswith("no CPU or memory request is set, so the pod is BestEffort")


@pytest.mark.parametrize(
    ("resources", "missing"), [("{requests: {cpu: 1}}", "memory"), ("{limits: {memory: 1Gi}}", "CPU")]
)
def test_one_request_missing(project, resources, missing):
    found = only(project, pod(resources))
    assert found.message.startswith(f"no {missing} request is set")
    assert found.help.startswith(f"set resources.requests.{missing.lower()} to")


def test_each_running_container_has_its_finding(project):
    found = check(project, pod(others=container("other", ""), spec=sidecar()))
    assert [(one.rule, one.marked) for one in found] == [("missing-requests", "other"), ("missing-requests", "logs")]
    assert not any("BestEffort" in one.message for one in found)


def test_an_empty_pod_level_block_overrules_the_containers(project):
    found = only(project, pod(spec="resources: {}"))
    assert (found.rule, found.line, found.marked) == ("missing-requests", 9, "resources")
    assert found.message.endswith("so the pod is BestEffort")


@pytest.mark.parametrize(
    "texts",
    [
        [pod(GUARANTEED)],
        [pod("{requests: {cpu: 0, memory: 0}, limits: {memory: 1Gi}}")],
        [pod(spec=init())],
        [pod("", spec=f"resources: {HEALTHY}")],
        [pod(""), limit_range("defaultRequest: {cpu: 100m}, default: {memory: 1Gi}")],
        [workload(meta="annotations: {linkerd.io/inject: enabled}")],
        [workload("").replace("        image: example.com/app:1\n", "")],
        [workload(""), vpa()],
    ],
    ids=["limits", "zero", "init", "pod-level", "limit-range", "proxy", "patch", "vpa"],
)
def test_nothing_is_missing(project, texts):
    assert rules(project, *texts) == []


def test_a_vpa_that_only_recommends_sets_nothing(project):
    assert rules(project, workload(""), vpa("updatePolicy: {updateMode: 'Off'}")) == ["missing-requests"]


def test_a_limit_range_with_alternatives_keeps_the_rule_from_guessing(project):
    for size in ("1Gi", "2Gi"):
        project.write(f"{size}.yaml", limit_range(f"default: {{cpu: 1, memory: {size}}}", namespace="shop"))
    assert rules(project, pod("", namespace="shop")) == []


def test_no_memory_limit(project):
    found = only(project, pod("{requests: {cpu: 1, memory: 1Gi}}"))
    assert (found.rule, found.level, found.line, found.marked) == ("missing-memory-limit", "warning", 6, "app")


def test_a_memory_limit_of_zero(project):
    found = only(project, pod("{requests: {cpu: 1}, limits: {memory: 0}}"))
    assert (found.rule, found.marked) == ("missing-memory-limit", "0")
    assert found.message.startswith("a memory limit of 0 is no limit")


def test_a_memory_limit_from_elsewhere(project):
    requests = "{requests: {cpu: 1, memory: 1Gi}}"
    assert rules(project, pod(requests), limit_range("max: {memory: 2Gi}")) == []
    assert rules(project, pod(requests, spec="resources: {limits: {memory: 2Gi}}")) == []


@pytest.mark.parametrize(
    ("spec", "marked", "says"),
    [
        (init(), "setup", "init container setup has no CPU or memory limit, so the pod is Burstable"),
        (sidecar(), "logs", "sidecar logs has no CPU or memory limit, so the pod is Burstable"),
        (init(HEALTHY), "setup", "init container setup has no CPU limit, so the pod is Burstable"),
        (
            init("{requests: {cpu: 500m}, limits: {cpu: 1, memory: 1Gi}}"),
            "500m",
            "has a CPU request of 500m and a limit of 1, so the pod is Burstable",
        ),
        ("resources: {}", "resources", "the pod-level block has no CPU or memory limit, so the pod is BestEffort"),
    ],
)
def test_guaranteed_is_lost(project, spec, marked, says):
    found = only(project, pod(GUARANTEED, spec=spec))
    assert (found.rule, found.level, found.marked) == ("guaranteed-qos-lost", "warning", marked)
    assert found.message.endswith(says)


@pytest.mark.parametrize(
    ("mesh", "meta", "annotation"),
    [
        ("Istio", "labels: {istio-injection: enabled}", "sidecar.istio.io/proxyCPULimit"),
        ("Linkerd", "annotations: {linkerd.io/inject: enabled}", "config.linkerd.io/proxy-cpu-limit"),
    ],
)
def test_guaranteed_is_lost_to_a_proxy(project, mesh, meta, annotation):
    found = only(project, namespace("shop", meta), workload(GUARANTEED, namespace="shop"))
    assert (found.rule, found.line, found.marked) == ("guaranteed-qos-lost", 3, "enabled")
    assert f"assumes that {mesh} injects its proxy" in found.message
    assert annotation in found.help


EQUAL_PROXY = ", ".join(
    f"sidecar.istio.io/proxy{name}{side}: {value}"
    for name, value in (("CPU", "100m"), ("Memory", "128Mi"))
    for side in ("", "Limit")
)


@pytest.mark.parametrize(
    "texts",
    [
        [pod(GUARANTEED, spec=init(GUARANTEED))],
        [pod(GUARANTEED, others=container("other"), spec=init())],
        [pod(GUARANTEED, spec=init()), limit_range("default: {cpu: 1, memory: 1Gi}")],
        [pod("", spec=init("{requests: {cpu: 10m}}")), limit_range("default: {cpu: 1, memory: 1Gi}")],
        [workload(GUARANTEED, meta=f"labels: {{sidecar.istio.io/inject: 'true'}}, annotations: {{{EQUAL_PROXY}}}")],
        [workload(GUARANTEED, meta="labels: {sidecar.istio.io/inject: 'true'}", spec="hostNetwork: true")],
    ],
    ids=["kept", "never-aimed-at", "kept-by-defaults", "only-by-defaults", "equal-proxy", "host-network"],
)
def test_guaranteed_is_not_lost(project, texts):
    assert rules(project, *texts) == []


def test_an_init_container_that_dominates(project):
    found = only(project, pod(spec=init("{requests: {memory: 2Gi}}")))
    assert (found.rule, found.level, found.marked) == ("init-container-dominates", "note", "2Gi")
    assert found.message.endswith(f"reserve 2Gi of memory for life, {2048 // 128} times the 128Mi that it runs with")


def test_a_sidecar_before_the_init_container_adds_to_it(project):
    spec = sidecar(HEALTHY) + container("setup", "{requests: {cpu: 1900m}}")
    assert "reserve 2 CPUs for life, 10 times the 200m" in only(project, pod(spec=spec)).message


def test_the_advice_keeps_a_pod_guaranteed(project):
    found = only(project, pod(GUARANTEED, spec=init("{limits: {cpu: 4, memory: 1Gi}}")))
    assert "request and limit together" in found.help


@pytest.mark.parametrize(
    ("app", "setup", "is_reported"),
    [("100m", "599m", False), ("100m", "600m", True), ("1", "1999m", False), ("1", "2", True)],
)
def test_dominating_takes_both_the_ratio_and_the_difference(project, app, setup, is_reported):
    text = pod(HEALTHY.replace("100m", app), spec=init(f"{{requests: {{cpu: {setup}}}}}"))
    assert rules(project, text) == ["init-container-dominates"] * is_reported
