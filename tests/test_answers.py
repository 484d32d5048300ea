"""reslint's commands against what Kubernetes 1.34.3 did with the manifests in testdata/answers."""

import json
from collections import defaultdict

from tests.kube.amounts import amount, amounts, non_zero, sides
from tests.support import TESTDATA, needs_cel

# Where the kubelet's answers were recorded.
NODE = "cpu=64,memory=64Gi"
QUANTITY_POD = """\
apiVersion: v1
kind: Pod
metadata: {{name: web, namespace: {id}}}
spec:
  containers:
  - name: app
    image: example.com/app:1
    resources:
      requests:
        memory: {yaml}
"""


def load(project, name):
    """Writes each case to a file of its own. Its id is its namespace too."""
    lines = (TESTDATA / "answers" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [{"id": f"case-{number}", **json.loads(line)} for number, line in enumerate(lines)]
    assert len(cases) > 100
    for case in cases:
        project.write(f"{case['id']}.yaml", (case.get("manifest") or QUANTITY_POD.format(**case)).encode())
    return cases


def explain(project, *words):
    return {workload["namespace"]: workload for workload in project.json("explain", *words)["workloads"]}


def errors(project, *words):
    rules = defaultdict(list)
    for finding in project.findings(*words):
        if finding["severity"] == "error":
            rules[finding["location"]["path"].removesuffix(".yaml")].append(finding["rule"])
    return rules


def test_quantities_are_stored_or_refused_as_by_the_server(project):
    cases = load(project, "quantities")
    pods, rules = explain(project), errors(project, "--ignore", "wrong-unit")
    for case in cases:
        pod = pods.get(case["id"], {"admitted": False})
        assert (pod["admitted"], case["id"] not in rules) == ("stored" in case,) * 2, case
        if "stored" in case:
            assert amounts(pod["containers"][0]["requests"]) == {"memory": amount(case["stored"])}, case


def test_pods_get_the_verdict_defaults_class_and_totals_of_the_server(project):
    cases = load(project, "pods")
    pods, rules = explain(project), errors(project)
    for case in cases:
        pod = pods[case["id"]]
        assert (case["id"] in rules) == ("refused" in case), case
        if "refused" in case:
            assert pod["admitted"] is False or case["refused"]["kind"] != "Pod", case
            continue
        assert (pod["admitted"], pod["qos"]) == (True, case["qos"]), case
        assert sides(pod["pod_level"]) == sides(case.get("pod_level")), case
        stored = {name: sides(resources) for name, resources in case["containers"].items()}
        assert {container["name"]: sides(container) for container in pod["containers"]} == stored, case
        for side in ("requests", "limits"):
            assert non_zero(pod[side]) == non_zero(case["totals"].get(side)), case


def test_containers_get_what_the_kubelet_asks_of_the_runtime(project):
    cases = load(project, "kubelet")
    pods = explain(project, "--node", NODE)
    assert any("env" in asked for case in cases for asked in case["containers"].values())
    for case in cases:
        containers = {container["name"]: container for container in pods[case["id"]]["containers"]}
        assert (pods[case["id"]]["qos"], containers.keys()) == (case["qos"], case["containers"].keys()), case
        for name, asked in case["containers"].items():
            got = containers[name]
            assert got["cgroup"]["v1"] == {
                "cpu.shares": str(asked["cpu_shares"]),
                "cpu.cfs_quota_us": str(asked["cpu_quota"] or -1),
                "cpu.cfs_period_us": str(asked["cpu_period"]),
                "memory.limit_in_bytes": str(asked["memory_limit"] or -1),
            }, (name, case)
            assert got["cgroup"]["v2"]["cpu.max"] == f"{asked['cpu_quota'] or 'max'} {asked['cpu_period']}", (
                name,
                case,
            )
            assert got["cgroup"]["v2"]["memory.max"] == str(asked["memory_limit"] or "max"), (name, case)
            assert got["oom_score_adj"] == asked["oom_score_adj"], (name, case)
            assert got["downward"] == asked.get("env", {}), (name, case)


def test_quotas_hold_back_and_charge_the_pods_that_they_do_in_a_cluster(project):
    cases = load(project, "quotas")
    # No rollout was tried in the recording.
    rules = errors(project, "--ignore", "rollout-blocked-by-quota")
    quotas = {namespace["name"]: namespace["quotas"] for namespace in project.json("budget")["namespaces"]}
    for case in cases:
        assert (case["id"] not in rules) == case["all_pods_created"], case
        if case["all_pods_created"]:
            assert non_zero(quotas[case["id"]][0]["steady"]) == non_zero(case["used"]), case


def test_autoscalers_are_refused_as_by_the_server(project):
    cases = load(project, "autoscalers")
    rules = errors(project)
    for case in cases:
        assert (case["id"] in rules) == ("refused" in case), case


@needs_cel
def test_admission_policies_deny_what_the_server_denies(project):
    cases = load(project, "policies")
    findings = project.findings("--select", "policy-violation")
    assert {finding["rule"] for finding in findings} == {"policy-violation"}
    denials = {f["location"]["path"].removesuffix(".yaml"): f["message"] for f in findings if f["severity"] == "error"}
    for case in cases:
        assert (case["id"] in denials) == ("denied" in case), case
        if "denied request: failed expression" in case.get("denied", ""):
            assert case["denied"].partition("denied request: ")[2] in denials[case["id"]], case
