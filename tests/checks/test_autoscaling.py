import pytest

from tests.checks.support import (
    GUARANTEED,
    block,
    container,
    hpa,
    init,
    keda,
    metric,
    metrics,
    only,
    rules,
    seen,
    sidecar,
    vpa,
    workload,
)
from tests.support import HEALTHY, limit_range, quota

# Some of the dialects are no longer taken, and their targets are still read.
OLD_DIALECTS = ("--ignore", "invalid-autoscaler")
NO_CPU = "{limits: {memory: 1Gi}}"
LIMITED = "{requests: {cpu: 100m}, limits: {cpu: 150m, memory: 1Gi}}"
LINKERD = "annotations: {linkerd.io/inject: enabled}"


def on_cpu(percent):
    """A utilization target in each dialect."""
    beta = f"{{type: Resource, resource: {{name: cpu, targetAverageUtilization: {percent}}}}}"
    return [
        hpa(f"targetCPUUtilizationPercentage: {percent}", version="v1"),
        hpa(metrics(beta), version="v2beta1"),
        hpa(metrics(metric(target=f"averageUtilization: {percent}"))),
        hpa(metrics(metric(target=f"averageUtilization: {percent}", container="app"))),
        keda(f"type: cpu, metricType: Utilization, metadata: {{value: '{percent}'}}"),
        keda(f"type: cpu, metadata: {{type: Utilization, value: '{percent}'}}"),
    ]


@pytest.mark.parametrize("scaler", on_cpu(70))
def test_utilization_needs_a_request_and_it_is_not_also_missing(project, scaler):
    found = only(project, workload(""), scaler, flags=OLD_DIALECTS)
    assert (found.rule, found.level, found.line, found.marked) == ("hpa-missing-request", "error", 9, "app")
    assert [(label, marked.strip("'")) for label, marked in found.related] == [("the target", "70")]
    assert rules(project, workload(), scaler, flags=OLD_DIALECTS) == []


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_no_metrics_means_cpu(project, version):
    found = only(project, workload(NO_CPU), hpa(version=version))
    assert found.related == [("with no metrics, the target is 80% of the CPU request", "scaler")]


def test_two_metrics_give_one_finding(project):
    assert "CPU and memory" in only(project, workload(""), hpa(metrics(metric(), metric("memory")))).message


def test_a_sidecar_needs_a_request(project):
    assert only(project, workload(spec=sidecar(NO_CPU)), hpa()).marked == "logs"


def test_a_total_of_zero_is_marked(project):
    found = only(project, workload(HEALTHY.replace("100m", "0")), hpa())
    assert (found.rule, found.marked) == ("hpa-missing-request", "0")
    assert "container app requests 0" in found.message


@pytest.mark.parametrize(
    "texts",
    [
        [workload(spec=init()), hpa()],
        [workload(GUARANTEED), hpa()],
        [workload(NO_CPU), hpa(), limit_range("defaultRequest: {cpu: 100m}")],
        [workload("", spec=f"resources: {HEALTHY}"), hpa()],
        [workload(others=container("other", HEALTHY.replace("100m", "0"))), hpa()],
        [workload(meta="labels: {sidecar.istio.io/inject: 'true'}"), hpa()],
        [workload(meta=LINKERD), hpa(metrics(metric(container="app")))],
        [workload(meta=LINKERD), hpa(metrics(metric(target="averageValue: 50m")))],
        [
            workload(meta=LINKERD),
            hpa("metrics: [{type: External, external: {metric: {name: queue}, target: {type: Value, value: 9}}}]"),
        ],
        [workload(meta=LINKERD), keda("type: prometheus, metadata: {query: up}")],
        [workload(meta=LINKERD), hpa(target="other")],
        [workload(meta=LINKERD), workload(kind="StatefulSet"), hpa(kind="StatefulSet")],
        [workload(meta=LINKERD, namespace="a"), hpa(namespace="b")],
        [workload(), hpa(metrics(metric(container="istio-proxy")))],
    ],
)
def test_the_metric_can_be_computed_or_does_not_apply(project, texts):
    assert rules(project, *texts) == []


@pytest.mark.parametrize(
    ("meta", "annotation"),
    [
        (LINKERD, "config.linkerd.io/proxy-cpu-request"),
        # Any one of Istio's annotations discards all of its defaults.
        (
            "labels: {sidecar.istio.io/inject: 'true'}, annotations: {sidecar.istio.io/proxyMemory: 64Mi}",
            "sidecar.istio.io/proxyCPU",
        ),
    ],
)
def test_a_proxy_with_no_request_gives_a_warning(project, meta, annotation):
    found = only(project, workload(meta=meta), hpa())
    assert (found.rule, found.level) == ("hpa-missing-request", "warning")
    assert found.message.endswith("injects its proxy)")
    assert f"annotation {annotation} to" in found.help


def test_a_likely_target_gives_a_warning(project):
    project.write("hpa.yaml", hpa())
    found = only(project, workload(""))
    assert (found.rule, found.level) == ("hpa-missing-request", "warning")
    assert "assumes that HorizontalPodAutoscaler scaler is applied to the same namespace" in found.message


def test_several_candidate_targets_are_not_guessed_among(project):
    project.write("hpa.yaml", hpa())
    project.write("a.yaml", workload(""))
    project.write("b.yaml", workload())
    assert [found.rule for found in seen(project)] == ["missing-requests"]


@pytest.mark.parametrize(
    ("policy", "owner"),
    [
        (quota("requests.cpu: 4"), "quota-requires-resources"),
        (limit_range("default: {cpu: 2}, max: {cpu: 1}"), "invalid-policy"),
        (vpa(), "hpa-vpa-conflict"),
    ],
)
def test_another_rule_owns_the_missing_request(project, policy, owner):
    assert rules(project, workload(NO_CPU), hpa(), policy) == [owner]


@pytest.mark.parametrize(("name", "level"), [("apps", "error"), ("setup", "error"), ("vault-agent", "warning")])
def test_a_metric_of_a_container_that_does_not_run(project, name, level):
    found = only(project, workload(spec=init()), hpa(metrics(metric(container=name))))
    assert (found.rule, found.level, found.help) == ("hpa-missing-request", level, "name one that runs: app")


@pytest.mark.parametrize("scaler", on_cpu(200))
def test_a_target_above_the_limit(project, scaler):
    found = only(project, workload(LIMITED), scaler, flags=OLD_DIALECTS)
    assert (found.rule, found.level, found.marked.strip("'")) == ("hpa-target-unreachable", "warning", "200")
    assert "above 220m of CPU (200% of the request of 100m, plus its tolerance of 10%)" in found.message
    assert "below 136%" in found.help
    assert found.related == [("the limit", "150m")]


@pytest.mark.parametrize(
    ("resource", "target", "is_reported"),
    [
        ("cpu", "averageUtilization: 120", False),
        ("cpu", "averageUtilization: 150", True),
        ("cpu", "averageValue: 100m", False),
        ("cpu", "averageValue: 100", True),
        ("memory", "averageUtilization: 90", False),
        ("memory", "averageUtilization: 91", True),
        ("memory", "averageUtilization: 100", True),
        ("memory", "averageValue: 2Gi", True),
    ],
)
def test_usage_has_to_be_able_to_pass_the_target(project, resource, target, is_reported):
    found = rules(project, workload(LIMITED), hpa(metrics(metric(resource, target))))
    assert found == ["hpa-target-unreachable"] * is_reported


def test_one_unlimited_container_can_reach_any_target(project):
    assert rules(project, workload(LIMITED, others=container("other")), on_cpu(900)[0]) == []


@pytest.mark.parametrize("mode", ["", *(f"updatePolicy: {{updateMode: {m}}}" for m in ("Auto", "Initial"))])
@pytest.mark.parametrize("scaler", on_cpu(70)[::2])
def test_two_autoscalers_on_one_resource(project, scaler, mode):
    found = only(project, vpa(mode), workload(), scaler)
    assert (found.rule, found.level, found.marked) == ("hpa-vpa-conflict", "warning", "sizer")
    assert "both steer by CPU" in found.message


@pytest.mark.parametrize(
    "texts",
    [
        [hpa(), vpa("updatePolicy: {updateMode: 'Off'}")],
        [hpa(), vpa("resourcePolicy: {containerPolicies: [{containerName: '*', controlledResources: [memory]}]}")],
        [hpa(), vpa("resourcePolicy: {containerPolicies: [{containerName: app, mode: 'Off'}]}")],
        [keda("type: kafka, metadata: {topic: mail}"), vpa()],
        [hpa("minReplicas: 5", most=5), vpa()],
        [vpa()],
    ],
)
def test_autoscalers_that_keep_apart(project, texts):
    assert rules(project, workload(), *texts) == []


@pytest.mark.parametrize(("version", "found"), [("1.34", ["hpa-target-unreachable"]), ("1.35", [])])
def test_a_written_tolerance_counts_from_1_35(project, version, found):
    scaler = hpa(metrics(metric("memory", "averageUtilization: 95")) + "\nbehavior: {scaleUp: {tolerance: 0.02}}")
    assert rules(project, workload(LIMITED), scaler, flags=("--kubernetes-version", version)) == found


def with_heap(options):
    java = container("app", "{requests: {cpu: 1, memory: 1000Mi}, limits: {memory: 2Gi}}")
    return workload().partition("      - name")[0] + block(
        java + f"  env: [{{name: JAVA_TOOL_OPTIONS, value: {options}}}]", 6
    )


@pytest.mark.parametrize(
    ("target", "level", "outcome"),
    [
        ("averageUtilization: 70", "warning", "goes to its maximum and stays there"),
        ("averageValue: 850Mi", "warning", "never scales down"),
        ("averageUtilization: 95", "note", "never scales down"),
    ],
)
def test_a_heap_that_keeps_usage_at_the_target(project, target, level, outcome):
    found = only(project, with_heap("-Xms900m -Xmx900m -XX:+AlwaysPreTouch"), hpa(metrics(metric("memory", target))))
    assert (found.rule, found.level) == ("hpa-never-scales-down", level)
    assert found.message.startswith("each pod holds 900Mi") and outcome in found.message


@pytest.mark.parametrize(
    ("options", "spec"),
    [
        ("-Xms900m -Xmx900m", metrics(metric("memory"))),
        ("-Xms500m -Xmx900m -XX:+AlwaysPreTouch", metrics(metric("memory"))),
        ("-Xms900m -Xmx900m -XX:+AlwaysPreTouch", metrics(metric("cpu"))),
    ],
)
def test_a_heap_that_lets_usage_fall(project, options, spec):
    assert rules(project, with_heap(options), hpa(spec)) == []
