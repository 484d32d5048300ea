"""What is judged together. Each repository is also checked one file at a time, which must find the same."""

import pytest

from tests.support import deployment, documents, limit_range, needs, quota

LOW = "default: {cpu: 50m}"  # below the 100m that `deployment` requests


@pytest.fixture
def verdicts(project):
    def run(files, *flags):
        for name, text in files.items():
            project.write(name, text)
        project.commit()
        full = project.findings(*flags)
        for name in files:
            alone = project.findings(name, *flags)
            assert [finding for finding in alone if finding not in full] == []
            assert [f for f in full if f["location"]["path"] == name and f not in alone] == []
        return [(finding["rule"], finding["severity"], finding["location"]["path"]) for finding in full]

    return run


@pytest.mark.parametrize(
    ("where", "policy", "workload", "level"),
    [
        ("file", None, None, "error"),
        ("file", "shop", "shop", "error"),
        ("file", "shop", None, "warning"),
        ("file", None, "shop", "warning"),
        ("file", "shop", "other", None),
        ("folder", "shop", "shop", "error"),
        ("folder", "shop", None, "warning"),
        ("folder", None, "shop", None),
        ("folder", None, None, None),
        ("elsewhere", "shop", "shop", "warning"),
        ("elsewhere", "shop", None, None),
        ("elsewhere", None, None, None),
    ],
)
def test_how_far_a_policy_reaches(verdicts, where, policy, workload, level):
    files = {"a/api.yaml": deployment(namespace=workload)}
    name = {"file": "a/api.yaml", "folder": "a/limits.yaml", "elsewhere": "b/limits.yaml"}[where]
    files[name] = documents(*filter(None, (files.get(name), limit_range(LOW, namespace=policy))))
    assert verdicts(files) == ([("request-exceeds-limit", level, "a/api.yaml")] if level else [])


def test_a_folder_that_names_two_namespaces_agrees_on_none(verdicts):
    files = {"api.yaml": deployment(), "limits.yaml": limit_range(LOW, namespace="shop")}
    assert verdicts(files | {"web.yaml": deployment(name="web", namespace="other")}) == []


def test_the_namespace_flag_names_everything(verdicts):
    files = {"api.yaml": deployment(), "limits.yaml": limit_range(LOW)}
    assert verdicts(files, "--namespace", "shop") == [("request-exceeds-limit", "error", "api.yaml")]


@pytest.mark.parametrize(
    ("other", "own", "level"),
    [(LOW, None, "warning"), ("default: {cpu: 1}", None, None), ("default: {cpu: 1}", LOW, "error")],
    ids=["copies are one", "none applies", "its own unit wins"],
)
def test_alternatives_of_a_policy(verdicts, project, other, own, level):
    files = {"a/api.yaml": deployment(namespace="shop"), "b/limits.yaml": limit_range(LOW, namespace="shop")}
    files["c/limits.yaml"] = limit_range(other, namespace="shop")
    if own:
        files["a/limits.yaml"] = limit_range(own, namespace="shop")
    assert verdicts(files) == ([("request-exceeds-limit", level, "a/api.yaml")] if level else [])
    assert ("LimitRange defaults has alternatives" in project.run("explain").out) == (level is None)


def test_naming_a_policy_selects_the_workloads_that_it_affects(project):
    project.write("a/api.yaml", deployment(namespace="shop"))
    project.write("a/web.yaml", deployment(None, name="web", namespace="other"))
    project.write("b/limits.yaml", limit_range(LOW, namespace="shop"))
    project.commit()
    assert project.found("b/limits.yaml") == ["request-exceeds-limit@a/api.yaml:11"]


def test_a_policy_in_utf_16_is_found_in_a_large_repository(project):
    for number in range(600):
        project.write(f"other/{number}.yaml", "a: 1")
    project.write("a/api.yaml", deployment(namespace="shop"))
    project.write("b/limits.yaml", limit_range(LOW, namespace="shop").encode("utf-16"))
    project.commit()
    assert project.found("a/api.yaml") == ["request-exceeds-limit@a/api.yaml:11"]


@pytest.mark.parametrize(
    ("hard", "expected"), [("700m", []), ("550m", [("quota-exceeded", "warning", "q/quota.yaml")])]
)
def test_alternatives_are_never_added_together(verdicts, project, hard, expected):
    def stateful_set(name, replicas):
        return deployment(name=name, namespace="shop", replicas=replicas, kind="StatefulSet")

    files = {
        "prod/db.yaml": stateful_set("db", 4),
        "test/db.yaml": stateful_set("db", 3),
        "all/mq.yaml": stateful_set("mq", 2),
    }
    assert verdicts(files | {"q/quota.yaml": quota(f"requests.cpu: {hard}", namespace="shop")}) == expected
    assert sorted(one["steady"]["requests.cpu"] for one in project.json("budget")["namespaces"]) == ["500m", "600m"]


HPA = """\
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: scaler}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}, maxReplicas: 3}
"""


def test_a_reference_by_name_needs_a_single_candidate(verdicts):
    files = {"api.yaml": deployment(None, replicas=None), "hpa.yaml": HPA}
    assert verdicts(files) == [("hpa-missing-request", "warning", "api.yaml")]
    assert verdicts(files | {"api-2.yaml": deployment()}) == [("missing-requests", "warning", "api.yaml")]


def test_budget_shows_only_the_namespaces_of_the_named_files(project):
    for name in ("one", "two"):
        project.write(f"{name}.yaml", documents(deployment(namespace=name), quota("pods: 9", namespace=name)))
    assert [namespace["name"] for namespace in project.json("budget", "one.yaml")["namespaces"]] == ["one"]


def test_of_two_quotas_each_has_its_own_finding(project):
    policies = (quota("requests.cpu: 450m"), quota("pods: 3", name="count"))
    project.write("a.yaml", documents(deployment(replicas=None), HPA.replace("3}", "10}"), *policies))
    assert sorted(finding["message"].partition(",")[0] for finding in project.findings()) == [
        "it can scale to 3 pods",
        "it can scale to 4 pods",
    ]


def test_naming_the_context_selects_the_workloads_of_an_environment(project):
    project.write("apps/api.yaml", deployment())
    project.write("cluster/limits.yaml", limit_range(LOW, namespace="prod"))
    project.write(".reslint.yaml", "{context: [cluster], environments: {prod: {namespace: prod, paths: [/apps/]}}}")
    project.commit()
    assert project.found("cluster/limits.yaml") == ["request-exceeds-limit@apps/api.yaml:11"]


@pytest.mark.parametrize(("own", "levels"), [(LOW, ["error"]), ("default: {cpu: 1}", [])])
def test_the_repository_s_version_of_a_policy_replaces_the_cluster_s(project, own, levels):
    project.write("apps/api.yaml", deployment(namespace="shop"))
    project.write("cluster/limits.yaml", limit_range(LOW, namespace="shop"))
    project.write("policies/limits.yaml", limit_range(own, namespace="shop"))
    project.write(".reslint.yaml", "context: [cluster]")
    assert [finding["severity"] for finding in project.findings()] == levels


@needs("helm")
def test_two_charts_of_an_environment_are_two_releases(project):
    for name in "ab":
        project.write(f"{name}/Chart.yaml", f"{{apiVersion: v2, name: {name}, version: 1.0.0}}")
        project.write(f"{name}/templates/a.yaml", deployment(name='"{{ .Release.Name }}"'))
    project.write(".reslint.yaml", "environments: {prod: {charts: [{chart: a}, {chart: b}]}}")
    assert [one["steady"]["requests.cpu"] for one in project.json("budget")["namespaces"]] == ["200m"]
