import pytest

from tests.support import deployment, documents, limit_range, needs, quota


@pytest.mark.parametrize("text", [limit_range("default: {cpu: 250MB}"), limit_range("default: [")])
def test_a_context_that_cannot_be_read_is_named_and_counted(project, text):
    project.write("api.yaml", deployment())
    project.write("cluster/limits.yaml", text)
    project.write(".reslint.yaml", "context: [cluster/]")
    result = project.run("check")
    assert result.err.startswith("reslint: cluster/limits.yaml:6: this part of the context was left out")
    assert "1 not checked: no findings" in result.out


def test_a_pattern_of_an_environment_that_matches_nothing(project):
    project.write("apps/api.yaml", deployment())
    project.write(".reslint.yaml", "environments: {prod: {paths: [/apps/, /aps/]}}")
    assert project.run("check").err == "reslint: the pattern `/aps/` of environment prod matches no file\n"


@needs("helm")
def test_chosen_values_take_a_chart_out_of_its_environment_and_leave_its_baseline(project):
    project.write("chart/Chart.yaml", "{apiVersion: v2, name: a, version: 1.0.0}")
    project.write("chart/templates/a.yaml", deployment("{limits: {cpu: 1, memory: {{ .Values.memory }} }}"))
    project.write("chart/values.yaml", "memory: 1Gi")
    project.write("chart/values-b.yaml", "memory: 400m")
    project.write(".reslint.yaml", "environments: {prod: {charts: [{chart: chart}]}}")
    project.run("check", "--write-baseline", "known.json")
    result = project.run("check", "--write-baseline", "known.json", "--set", "a=1")
    assert "chart is not a part of environment prod" in result.err
    assert "values-b.yaml" in project.read("known.json")


def test_a_rollout_is_blocked_where_the_quota_is_exceeded_already(project):
    project.write("a.yaml", documents(deployment(replicas=3), quota("pods: 2")))
    assert project.json("budget")["namespaces"][0]["workloads"][0]["rollout"] == "blocked"


def test_a_config_that_is_passed_over(project):
    project.write("deploy/api.yaml", deployment())
    project.write("deploy/.reslint.yaml", "namespace: shop")
    project.write("other.yaml", "a: 1")
    project.commit()
    assert project.run("check", "deploy/api.yaml").err == project.run("check", "other.yaml").err == ""
    assert "deploy/.reslint.yaml is not used" in project.run("check", "deploy/api.yaml", "other.yaml").err


@pytest.mark.parametrize("command", ["explain", "budget"])
def test_a_view_names_the_objects_whose_pods_an_operator_makes(project, command):
    head = "apiVersion: example.com/v1\nkind: {}\nmetadata: {{name: main}}\nspec: "
    database = head.format("Database") + "{resources: {requests: {memory: 1Gi}}}\n"
    pool = head.format("NodePool") + "{limits: {cpu: 1000}}\n"
    project.write("app.yaml", documents(database, pool, deployment()))
    expected = "reslint: left out Database main, whose pods are not written out in the repository\n"
    assert project.run(command).err == expected


def test_a_config_that_was_deleted_is_not_said_to_be_passed_over(project):
    config = project.write(".reslint.yaml", "version: 1\n")
    project.write("a.yaml", "a: 1\n")
    project.commit()
    config.unlink()
    assert "is not used" not in project.run("check").err
