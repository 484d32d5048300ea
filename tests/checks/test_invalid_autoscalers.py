import pytest

from tests.checks.support import check, fixed, hpa, keda, metric, metrics, only, rules, vpa, workload
from tests.support import quota

CPU = "type: cpu, metricType: Utilization, metadata: {value: '60'}"
QUEUE = "type: kafka, metadata: {topic: mail}"
EXTERNAL = "{type: External, external: {metric: {name: lag}, target: {type: Value, value: 30}}}"


def policy(fields):
    return vpa(f"resourcePolicy: {{containerPolicies: [{{{fields}}}]}}")


def on(version):
    return ("--kubernetes-version", version)


@pytest.mark.parametrize(
    ("text", "marked", "words", "advice"),
    [
        (hpa("minReplicas: 6"), "6", "`minReplicas` (6) is above `maxReplicas` (5)", "lower it"),
        (hpa(most="'5'"), "'5'", "must be a whole number, and this one is quoted", "remove the quotes"),
        (hpa("minReplica: 2"), "minReplica", "is not a field of `spec`", "write `minReplicas`"),
        (hpa("scaleDown: {}"), "scaleDown", "is not a field of `spec`", "move it under `behavior`"),
        (hpa() + "metrics: []\n", "metrics", "not a field of `HorizontalPodAutoscaler`", "move it under `spec`"),
        (hpa("targetCPUUtilizationPercentage: 70"), "targetCPUUtilizationPercentage", "this API version", "`metrics`"),
        (hpa(metrics(metric()), version="v1"), "metrics", "this API version", "autoscaling/v2"),
        (hpa(version="v2beta2"), "autoscaling/v2beta2", "is gone from Kubernetes 1.26", "autoscaling/v2"),
        (hpa("minReplicas: 0"), "0", "takes an Object or External metric", "1 or more"),
        (hpa(metrics(metric(target="averageUtilization: 70%"))), "70%", "must be a whole number", "whole number"),
        (hpa("behavior: {scaleUp: {policies: []}}"), "policies", "`scaleUp` has no `policies`", "set"),
        (keda(CPU, ""), "spec", "is 0 by default, and CPU and memory cannot wake", "1 or more"),
        (keda(QUEUE, "minReplicaCount: 101"), "101", "above `maxReplicaCount` (100 by default)", "lower it"),
        (keda(QUEUE, "idleReplicaCount: 0"), "0", "not below `minReplicaCount` (0 by default)", "remove it"),
        (keda(QUEUE, "minReplicas: 2"), "minReplicas", "is not a field", "write `minReplicaCount`"),
        (keda("type: cpu, metadata: {value: '60'}"), "cpu", "has no `metricType`", "Utilization"),
        (keda(CPU.replace("'60'", "60")), "60", "must be a string", '"60"'),
        (keda(CPU.replace("'60'", "'60%'")), "'60%'", "cannot be `60%`", "whole number"),
        (keda(f"{CPU}, useCachedMetrics: true"), "true", "a cpu trigger cannot have", "remove it"),
        (keda(f"{QUEUE}, metricType: Utilization"), "Utilization", "cannot be `Utilization` here", "`AverageValue`"),
        (keda(f"{QUEUE}, name: a}}, {{{QUEUE}, name: a"), "a", "two triggers are named", "rename"),
        (keda(CPU, "minReplicaCount: 1\nfallback: {failureThreshold: 3, replicas: 2}"), "fallback", "alone", "remove"),
        (keda(QUEUE).replace("scaler", "a" * 55), "a" * 55, "has 64 characters", "shorten"),
        (vpa("updatePolicy: {updateMode: Off}"), "Off", "must be a string", '"Off"'),
        (vpa("updatePolicy: {updateMode: auto}"), "auto", "cannot be `auto`", "write `Auto`"),
        (vpa("updatePolicy: {minReplicas: 1}"), "updatePolicy", "has no `updateMode`", "set"),
        (vpa("updateMode: Initial"), "updateMode", "is not a field of `spec`", "move it under `updatePolicy`"),
        (policy("mode: Auto"), "mode", "has no `containerName`", "set"),
        (
            policy("containerName: app, minAllowed: {cpu: 2}, maxAllowed: {cpu: 1}"),
            "2",
            "`maxAllowed.cpu` (1)",
            "lower",
        ),
        (policy("containerName: app, maxAllowed: {memory: 1.1Gi}"), "1.1Gi", "whole number of bytes", "round"),
        (policy("containerName: app, controlledResources: [CPU]"), "CPU", "cannot be `CPU`", "write `cpu`"),
    ],
)
def test_refused(project, text, marked, words, advice):
    found = only(project, text)
    assert (found.rule, found.level, found.marked) == ("invalid-autoscaler", "error", marked)
    assert words in found.message
    assert advice in found.help


@pytest.mark.parametrize(
    ("text", "assumption"),
    [
        (hpa("minReplicas: 0\n" + metrics(EXTERNAL)), "HPAScaleToZero"),
        (keda("type: cpu, metadata: {type: Utilization, value: '60'}"), "KEDA is 2.18 or later"),
        (keda(QUEUE, "warmUp: 30"), "no later release of KEDA"),
    ],
)
def test_what_the_files_cannot_show_makes_a_warning(project, text, assumption):
    found = only(project, text)
    assert (found.rule, found.level) == ("invalid-autoscaler", "warning")
    assert assumption in found.message


@pytest.mark.parametrize(
    "text",
    [
        hpa("minReplicas: ${LEAST}", most="'{{ most }}'"),
        hpa(most="{MOST}"),
        hpa(most="5.0"),
        hpa("metrics:\nbehavior:"),
        hpa() + "status: {currentReplicas: 2}\nsops: {}\n",
        keda(f"{CPU}}}, {{{QUEUE}", ""),
        keda(QUEUE, "idleReplicaCount: 0\nminReplicaCount: 2"),
        keda(CPU.replace("'60'", "'${TARGET}'")),
        vpa("updatePolicy: {updateMode: InPlaceOrRecreate}"),
        policy("containerName: '*', mode: 'Off', controlledValues: RequestsOnly"),
    ],
)
def test_taken(project, text):
    assert rules(project, text) == []


@pytest.mark.parametrize(
    ("text", "refused_by", "taken_by"),
    [
        (hpa().replace("apiVersion: apps/v1, ", "").replace("Deployment", "Widget"), "1.34", "1.33"),
        (hpa("behavior: {scaleUp: {tolerance: 0.05}}"), "1.32", "1.33"),
        (hpa("behavior: {scaleUp: {tolerance: -1}}"), "1.35", "1.34"),
        (hpa("minReplicas: 0\n" + metrics(EXTERNAL)), "1.36", "1.37"),
    ],
)
def test_by_version(project, text, refused_by, taken_by):
    assert rules(project, text, flags=on(refused_by)) == ["invalid-autoscaler"]
    assert rules(project, text, flags=on(taken_by)) == []


def test_a_bad_quantity_is_one_finding(project):
    assert rules(project, hpa(metrics(metric("memory", "averageValue: 1GB")))) == ["invalid-quantity"]


def test_a_refused_autoscaler_sets_no_count(project):
    assert rules(project, workload(), hpa("minReplicas: 9"), quota("pods: 3")) == ["invalid-autoscaler"]


def test_the_case_of_a_value_is_fixed(project):
    check(project, hpa(metrics(metric())).replace("type: Utilization", "type: utilization"))
    assert fixed(project, "app.yaml") == hpa(metrics(metric()))


def test_a_plain_file_without_a_target_may_be_a_patch(project):
    found = only(project, hpa().replace("scaleTargetRef", "#"))
    assert (found.rule, found.level) == ("invalid-autoscaler", "note")
