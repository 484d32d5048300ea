import shutil

import pytest

from tests.checks.support import GUARANTEED, container, hpa, namespace, only, rules, workload
from tests.support import TESTDATA, limit_range, quota

VAULT = "vault.hashicorp.com/agent-inject: 'true'"
MESH = namespace("shop", "labels: {istio-injection: enabled}")


def annotated(entries, **fields):
    return workload(meta=f"annotations: {{{entries}}}", **fields)


@pytest.mark.parametrize(
    ("texts", "rule", "marked", "annotation"),
    [
        ([annotated("dapr.io/enabled: 'yes'"), hpa()], "hpa-missing-request", "'yes'", "dapr.io/sidecar-cpu-request"),
        (
            [annotated(f"{VAULT}, vault.hashicorp.com/agent-requests-mem: 256Mi")],
            "request-exceeds-limit",
            "256Mi",
            "agent-limits-mem",
        ),
        ([annotated(VAULT, resources=GUARANTEED)], "guaranteed-qos-lost", "'true'", "agent-requests-cpu"),
        ([annotated(VAULT), limit_range("max: {cpu: 400m}")], "limit-range-violation", "'true'", "agent-limits-cpu"),
        (
            [annotated(f"{VAULT}, vault.hashicorp.com/agent-limits-mem: ''"), quota("limits.memory: 9Gi")],
            "quota-requires-resources",
            "''",
            "agent-limits-mem",
        ),
        (
            [MESH, annotated("sidecar.istio.io/proxyMemory: 64Mi", namespace="shop"), hpa(namespace="shop")],
            "hpa-missing-request",
            "64Mi",
            "sidecar.istio.io/proxyCPU",
        ),
    ],
)
def test_a_finding_marks_the_annotation_that_causes_it(project, texts, rule, marked, annotation):
    found = only(project, *texts)
    assert (found.rule, found.level, found.marked) == (rule, "warning", marked)
    assert annotation in found.help


def test_of_two_injectors_a_finding_assumes_only_its_own(project):
    found = only(project, annotated(f"{VAULT}, dapr.io/enabled: 'true'"), hpa())
    assert found.message.endswith("(this assumes that Dapr injects its sidecar)")


def test_an_annotation_that_is_no_quantity(project):
    found = only(project, annotated("dapr.io/enabled: 'true', dapr.io/sidecar-memory-limit: 1GB"))
    assert (found.rule, found.level, found.marked) == ("invalid-quantity", "warning", "1GB")


def overlaid(resources):
    return workload(others=container("istio-proxy", resources).replace("example.com/istio-proxy:1", "auto"))


def test_an_overlay_has_the_defaults_of_istio(project):
    assert rules(project, overlaid(""), hpa(), quota("limits.memory: 9Gi")) == []
    found = only(project, overlaid("{requests: {memory: 2Gi}}"))
    assert (found.rule, found.level, found.marked) == ("request-exceeds-limit", "warning", "2Gi")
    assert "above the limit of 1Gi" in found.message


def test_what_was_stored_at_the_namespace_still_covers_the_finding(project):
    shutil.copytree(TESTDATA / "formats/v1-injected", project.path, dirs_exist_ok=True)
    assert project.found() == ["quota-requires-resources@baselined.yaml:8"]
    report = project.json("check", "--baseline", "baseline.json")
    assert (report["findings"], report["stale"], report["summary"]["suppressed"]) == ([], [], 1)
