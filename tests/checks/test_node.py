import pytest

from tests.node_support import asking, daemon_set, node_object, priority_class, workload
from tests.support import deployment, documents, limit_range

NODE = "cpu=2,memory=4196Mi"  # 4Gi is allocatable.


def findings(project, *nodes):
    flags = (word for node in nodes or [NODE] for word in ("--node", node))
    return project.findings("--select", "does-not-fit-node", *flags)


def levels(project, *nodes):
    return [(found["object"]["name"], found["severity"]) for found in findings(project, *nodes)]


def test_it_needs_a_node(project):
    project.write("a.yaml", deployment(asking(8, "64Gi")))
    assert project.rules() == []


@pytest.mark.parametrize(
    ("cpu", "memory", "marked"), [("2", "4Gi", None), ("2001m", "4Gi", "2001m"), ("2", "4097Mi", "4097Mi")]
)
def test_at_the_boundary(project, cpu, memory, marked):
    project.write("a.yaml", deployment(asking(cpu, memory)))
    found = [(one["severity"], project.marked(one["location"])) for one in findings(project)]
    assert found == ([("error", marked)] if marked else [])


def test_both_resources_make_one_finding(project):
    project.write("a.yaml", deployment(asking(3, "5Gi")))
    (found,) = findings(project)
    assert "3 CPUs and 5Gi of memory" in found["message"]
    assert "2 CPUs and 4Gi of memory allocatable" in found["message"]


def test_limits_count_only_where_they_are_copied(project):
    project.write("a.yaml", workload("a", "{requests: {cpu: 1}, limits: {cpu: 8}}"))
    project.write("b.yaml", workload("b", "{limits: {cpu: 8}}"))
    assert levels(project) == [("b", "error")]


def test_one_node_has_to_hold_all_of_it(project):
    project.write("a.yaml", deployment(asking(4, "8Gi")))
    assert levels(project, NODE, "cpu=4,memory=16Gi") == []
    assert levels(project, "cpu=16,memory=4Gi", "cpu=2,memory=64Gi") == [("api", "error")]


@pytest.mark.parametrize(
    ("line", "container", "marked"),
    [
        ("initContainers: [{name: load, image: x, resources: {requests: {cpu: 3}}}]", "load", "3"),
        ("initContainers: [{name: s, image: x, restartPolicy: Always, resources: {requests: {cpu: 1.5}}}]", "s", "1.5"),
        ("resources: {requests: {cpu: 4}}", None, "4"),
    ],
)
def test_it_marks_what_weighs_most(project, line, container, marked):
    project.write("a.yaml", workload("api", asking(1), line))
    (found,) = findings(project)
    assert (found["object"].get("container"), project.marked(found["location"])) == (container, marked)


def test_a_default_from_a_limit_range(project):
    project.write("a.yaml", documents(limit_range("default: {cpu: 3}"), deployment(None)))
    (found,) = findings(project)
    assert [project.marked(related["location"]) for related in found["related"]] == ["3"]


def test_a_wrong_unit_owns_the_problem(project):
    project.write("a.yaml", deployment(asking("250Mi")))
    assert project.rules("--node", NODE) == ["wrong-unit"]


def test_a_placeholder_hides_only_its_own_resource(project):
    project.write("a.yaml", workload("a", asking("'${CPU}'")))
    project.write("b.yaml", workload("b", asking("'${CPU}'", "8Gi")))
    assert levels(project) == [("b", "error")]


def test_node_selector(project):
    project.write(
        "nodes.txt",
        documents(node_object("a", "pool: small"), node_object("b", "pool: big", "cpu: '8', memory: 9Gi", "")),
    )
    for name in ("small", "big", "other"):
        project.write(f"{name}.yaml", workload(name, asking(4), f"nodeSelector: {{pool: {name}}}"))
    assert levels(project, "nodes.txt") == [("small", "error")]


def test_a_daemon_set_in_the_same_file_is_sure(project):
    project.write("a.yaml", documents(daemon_set("logs", asking("300m")), deployment(asking("1800m"))))
    (found,) = findings(project)
    assert found["severity"] == "error"
    assert "1700m of CPU left after DaemonSets" in found["message"]


def test_a_daemon_set_of_another_unit_is_assumed(project):
    project.write("infra/logs.yaml", daemon_set("logs", asking("300m")))
    project.write("apps/a.yaml", documents(workload("close", asking("1800m")), workload("far", asking(3))))
    close, far = findings(project)
    assert (close["severity"], far["severity"]) == ("warning", "error")
    assert "DaemonSet logs runs on the same node" in str(close)
    assert "DaemonSet" not in str(far)


@pytest.mark.parametrize(("labels", "expected"), [("", ["warning"]), (",label.gpu=a", ["error"]), (",label.gpu=b", [])])
def test_a_daemon_set_with_a_node_selector(project, labels, expected):
    project.write("a.yaml", documents(daemon_set("gpu", asking(1), "nodeSelector: {gpu: a}"), deployment(asking(2))))
    assert [level for _, level in levels(project, NODE + labels)] == expected


@pytest.mark.parametrize(("daemon_class", "level"), [("low", "warning"), ("system-node-critical", "error")])
def test_a_pod_may_preempt_a_daemon_set(project, daemon_class, level):
    logs = daemon_set("logs", asking(1), f"priorityClassName: {daemon_class}")
    api = workload("api", asking(2), "priorityClassName: high")
    project.write("a.yaml", documents(priority_class("low", 1), priority_class("high", 2), logs, api))
    assert levels(project) == [("api", level)]


def test_only_the_daemon_set_that_does_not_fit_is_blamed(project):
    project.write(
        "a.yaml",
        documents(daemon_set("large", asking("1500m")), daemon_set("small", asking("600m")), deployment(asking(1))),
    )
    assert levels(project) == [("large", "error")]


@pytest.mark.parametrize(
    ("max_pods", "memory", "expected"),
    [
        ("", "3Gi", ["warning"]),
        ("", "4Gi", ["error"]),
        (",max-pods=110", "3Gi", ["error"]),
        (",max-pods=17", "3Gi", []),
    ],
)
def test_a_guessed_max_pods_gives_no_error(project, max_pods, memory, expected):
    project.write("a.yaml", deployment(asking(1, memory)))
    assert [level for _, level in levels(project, f"cpu=2,memory=4Gi,platform=eks{max_pods}")] == expected


def test_a_daemon_set_with_node_affinity_may_run_elsewhere(project):
    affinity = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: []}}}"
    project.write("a.yaml", documents(daemon_set("gpu", asking(1), affinity), deployment(asking(2))))
    assert levels(project) == [("api", "warning")]
