import pytest

from tests.checks.support import check, container, fixed, init, only, pod, rules, sidecar, workload
from tests.support import HEALTHY, limit_range, quota


def test_a_broken_document_does_not_hide_its_neighbour(project):
    found = check(project, pod("{requests: {cpu: 1"), pod("", name="other"))
    assert [(one.rule, one.level) for one in found] == [("invalid-yaml", "error"), ("missing-requests", "warning")]


@pytest.mark.parametrize(
    ("resources", "problem"),
    [
        ("{requests: [{cpu: 1}], limits: {memory: 1Gi}}", "`requests` must be a mapping, and this is a list"),
        ("{requests: 'cpu:1'}", "`requests` must be a mapping, and this is a single value"),
        ("[{limits: {cpu: 1}}]", "`resources` must be a mapping, and this is a list"),
    ],
)
def test_a_wrong_shape_is_not_also_a_missing_value(project, resources, problem):
    found = only(project, pod(resources))
    assert (found.rule, found.line) == ("invalid-yaml", 8)
    assert found.message == f"{problem}, so Kubernetes refuses the object"


@pytest.mark.parametrize(
    "text",
    [
        "services:\n  web:\n    deploy:\n      resources:\n        limits: {memory: 512m, cpus: '0.5'}\n",
        "- hosts: all\n  tasks: [{name: x\n",
        "",
    ],
    ids=["compose", "broken-playbook", "empty"],
)
def test_other_yaml_is_passed_over(project, text):
    assert rules(project, text) == []


def test_a_quantity_past_the_limit_counts_as_not_checked(project):
    found = only(project, pod("{limits: {cpu: 1, memory: 1e1000000}}"))
    assert (found.rule, found.level, found.marked) == ("not-checked", "warning", "1e1000000")
    assert project.json("check")["summary"]["not_checked"] == 1


@pytest.mark.parametrize("placeholder", ["${CPU}", "$(cpu)", "{{ cpu }}"])
def test_placeholders_give_one_note_and_count_as_set(project, placeholder):
    found = only(project, pod(f"{{limits: {{cpu: '{placeholder}', memory: '{placeholder}'}}}}"))
    assert (found.rule, found.level, found.line) == ("unrendered-template", "note", 8)


def test_a_placeholder_does_not_hide_a_mistake_beside_it(project):
    found = rules(project, pod("{limits: {cpu: '${CPU}', memory: 1GB}}"))
    assert found == ["unrendered-template", "invalid-quantity"]


def test_a_second_resources_key_is_not_also_a_missing_value(project):
    found = only(project, pod(more="resources: {}"))
    assert (found.rule, found.level, found.line, found.marked) == ("duplicate-key", "error", 9, "resources")
    assert found.related == [("this one is discarded", "resources")]


def test_a_repeated_value(project):
    found = only(project, pod("{limits: {cpu: 1, memory: 1Gi, cpu: 2}}"))
    assert (found.rule, found.marked) == ("duplicate-key", "cpu")
    assert "the first value is lost" in found.message


def test_a_forgotten_separator(project):
    found = only(project, pod("{limits: {cpu: 2, memory: 2Gi}}") + pod(name="other"))
    assert (found.rule, found.marked) == ("duplicate-key", "spec")
    assert "`---`" in found.help


@pytest.mark.parametrize("text", [pod(more="image: other"), pod("{limits: {cpu: 1, memory: 1Gi, cpu: 1}}")])
def test_a_repeated_key_that_costs_nothing(project, text):
    assert rules(project, text) == []


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("resources", "resource"), ("resources", "resouces"), ("requests", "request"), ("limits", "Limits")],
)
def test_a_misspelt_key_is_fixed(project, right, wrong):
    found = only(project, pod().replace(right, wrong))
    assert (found.rule, found.level, found.line, found.marked) == ("misplaced-field", "error", 8, wrong)
    assert fixed(project, "--fix") == pod()


@pytest.mark.parametrize(
    "text",
    [
        pod("{request: {cpu: 2}, requests: {cpu: 1, memory: 1Gi}, limits: {memory: 1Gi}}"),
        pod(more="resource: {limits: {cpu: 1}}"),
        pod("{}", more=f"resource: {HEALTHY}"),
        limit_range("default: {cpu: 1}, defaults: {memory: 1Gi}"),
    ],
)
def test_a_rename_that_would_repeat_a_key_is_not_offered(project, text):
    found = only(project, text)
    assert found.help.startswith("merge it into")
    assert fixed(project, "--unsafe-fixes") == text


@pytest.mark.parametrize(
    ("text", "key", "advice"),
    [
        (
            pod("{requests: {cpu: 1, memory: 1Gi}}", more="limits: {memory: 1Gi}"),
            "limits",
            "indent it under `resources`",
        ),
        (pod("{cpu: 1}"), "cpu", "put it under `requests` or `limits`"),
        (pod("{requests: {cpu: 1, memory: 1Gi, limits: {memory: 1Gi}}}"), "limits", "side by side"),
        (pod("", others=f"- resources: {HEALTHY}\n"), "resources", "remove the dash"),
        (pod("", more=f"livenessProbe: {{periodSeconds: 5, resources: {HEALTHY}}}"), "resources", "level with its"),
        (workload("", own=f"resources: {HEALTHY}"), "resources", "in each container"),
    ],
)
def test_a_key_at_the_wrong_level(project, text, key, advice):
    found = only(project, text)
    assert (found.rule, found.marked) == ("misplaced-field", key)
    assert advice in found.help
    assert fixed(project, "--unsafe-fixes") == text


def test_a_misspelt_field_of_a_limit_range_is_not_also_missing_from_the_pod(project):
    found = only(project, limit_range("defaultRequests: {cpu: 1, memory: 1Gi}"), pod(""))
    assert (found.rule, found.marked, found.help) == ("misplaced-field", "defaultRequests", "write `defaultRequest`")


def test_a_quota_without_hard(project):
    found = only(project, quota("pods: 1").replace("hard", "limits"))
    assert (found.rule, found.marked) == ("misplaced-field", "limits")


@pytest.mark.parametrize(
    ("spec", "marked", "last_without", "first_with"),
    [(sidecar(HEALTHY), "Always", "1.28", "1.29"), ("resources: {limits: {cpu: 1}}", "resources", "1.33", "1.34")],
)
def test_a_field_that_the_version_lacks(project, spec, marked, last_without, first_with):
    found = only(project, pod(spec=spec), flags=("--kubernetes-version", last_without))
    assert (found.rule, found.marked) == ("misplaced-field", marked)
    assert rules(project, pod(spec=spec), flags=("--kubernetes-version", first_with)) == []


@pytest.mark.parametrize(
    "text",
    [
        pod(HEALTHY[:-1] + ", claims: [{name: gpu}]}"),
        pod(more="env: [{name: limits, value: requests}]\nresizePolicy: []\nrestartPolicyRules: []"),
        pod(spec="resourceClaims: [{name: gpu}]\nrestartPolicy: Never"),
        pod(spec=init("{}"), others=container("other")),
        workload(kind="StatefulSet", own="volumeClaimTemplates: [{spec: {resources: {requests: {storage: 1Gi}}}}]"),
    ],
)
def test_fields_that_only_look_alike(project, text):
    assert rules(project, text) == []


LIMITS, BUDGET = limit_range("max: {cpu: 2}"), quota("pods: 10")


@pytest.mark.parametrize(
    ("text", "rule", "marked"),
    [
        (LIMITS.replace("spec:\n  ", ""), "misplaced-field", "limits"),
        (LIMITS.replace("spec:", "Spec:"), "misplaced-field", "Spec"),
        (LIMITS.replace("  - ", "  - - "), "invalid-yaml", "limits"),
        (BUDGET.replace("spec:\n  ", ""), "misplaced-field", "hard"),
        (BUDGET.replace("{name: budget}\nspec:", "\n  name: budget"), "misplaced-field", "hard"),
        (f"{BUDGET}  scopeSelector: [{{scopeName: BestEffort}}]", "invalid-yaml", "scopeSelector"),
        (f"{BUDGET}  scopeSelector: {{matchExpression: []}}", "misplaced-field", "matchExpression"),
        (f"{BUDGET}  scopeSelector: {{matchExpressions: {{}}}}", "invalid-yaml", "matchExpressions"),
        (BUDGET.replace("apiVersion: v1\n", ""), "not-checked", "kind"),
        (BUDGET.replace(" ResourceQuota", ""), "not-checked", "apiVersion"),
        (LIMITS.replace("kind: LimitRange\n", ""), "not-checked", "apiVersion"),
    ],
)
def test_a_policy_that_would_read_as_empty(project, text, rule, marked):
    found = only(project, text)
    assert (found.rule, found.marked) == (rule, marked)


def test_a_policy_may_carry_the_keys_of_other_tools(project):
    assert check(project, f"{BUDGET}sops: {{version: 3.9.0}}\nstatus: {{hard: {{pods: 10}}}}\n") == []


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("containers", "container"), ("containers", "Containers"), ("initContainers", "initcontainers")],
)
def test_a_misspelt_list_of_containers(project, right, wrong):
    text = pod(spec=init())
    found = only(project, text.replace(f" {right}:", f" {wrong}:"))
    assert (found.rule, found.marked) == ("misplaced-field", wrong)
    assert fixed(project, "--fix") == text
