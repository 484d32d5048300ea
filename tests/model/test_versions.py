import pytest

from tests.checks.support import pod
from tests.support import HEALTHY, needs

CONFIG = """
    version: 1
    kubernetes-version: "1.33"
    environments:
      old: {paths: [old/]}
      new: {paths: [new/], kubernetes-version: "1.35"}
"""
POD_LEVEL = pod(spec="resources: {limits: {memory: 1Gi}}")


def test_each_environment_may_have_its_own_and_the_flag_replaces_all(project):
    project.write(".reslint.yaml", CONFIG)
    project.write("old/pod.yaml", POD_LEVEL)
    project.write("new/pod.yaml", POD_LEVEL)
    assert project.found() == ["misplaced-field@old/pod.yaml:9"]
    assert len(project.found("--kubernetes-version", "1.33")) == 2
    assert project.found("--kubernetes-version", "1.34") == []


def test_a_version_that_is_none_is_refused_at_its_line(project):
    project.write(".reslint.yaml", CONFIG.replace("1.35", "latest"))
    result = project.run("check")
    assert result.code == 2
    assert ".reslint.yaml:5" in result.err


def test_a_version_keeps_its_trailing_zero(project):
    project.write(".reslint.yaml", CONFIG.replace('"1.35"', "1.30"))
    project.write("new/pod.yaml", POD_LEVEL)
    assert "Kubernetes 1.30 has no" in project.findings()[0]["message"]


@pytest.mark.parametrize(("version", "is_known"), [("1.28", False), ("1.29", True), ("1.37", True), ("1.38", False)])
@pytest.mark.parametrize("command", ["check", "explain", "budget"])
def test_a_version_that_is_not_known_gets_a_notice(project, command, version, is_known):
    project.write("pod.yaml", pod())
    result = project.run(command, "--kubernetes-version", version)
    assert (result.code, f"not {version}" not in result.err) == (0, is_known)


@needs("helm")
def test_helm_renders_for_the_version_that_is_judged(project):
    project.write("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
    project.write("chart/templates/pod.yaml", pod(HEALTHY, name="on-{{ .Capabilities.KubeVersion.Minor }}"))

    def names(*flags):
        return sorted(workload["name"] for workload in project.json("explain", *flags)["workloads"])

    assert names() == ["on-34"]
    project.write(
        ".reslint.yaml",
        CONFIG.replace("paths: [old/]", "charts: [{chart: chart}]").replace(
            "paths: [new/]", "charts: [{chart: chart}]"
        ),
    )
    assert names() == ["on-33", "on-35"]
    assert names("--kubernetes-version", "1.31") == ["on-31", "on-31"]


@pytest.mark.parametrize(("version", "is_shown"), [("1.34", True), ("1.35", False)])
def test_explain_shows_cgroup_v1_while_nodes_can_have_it(project, version, is_shown):
    project.write("pod.yaml", pod())
    assert ("cpu.shares" in project.run("explain", "--kubernetes-version", version).out) == is_shown


@pytest.mark.parametrize(("version", "is_said"), [("1.32", True), ("1.33", False)])
def test_exclusive_cpus_keep_their_quota_before_1_33(project, version, is_said):
    project.write("pod.yaml", pod("{limits: {cpu: 2, memory: 1Gi}}"))
    out = project.run("node", "--node", "cpu=8,memory=8Gi", "--show", "cpu", "--kubernetes-version", version).out
    assert ("can still throttle" in out) == is_said
