import pytest

from tests.support import deployment, quota


@pytest.mark.parametrize("words", [("check", "--sarif"), ("check", "--output"), ("budget", "--suggest-quota", "-o")])
def test_no_report_overwrites_a_manifest(project, words):
    project.write("api.yaml", deployment())
    assert project.run(*words, "api.yaml").code == 2
    assert project.read("api.yaml") == deployment()


def test_a_report_replaces_a_report_and_a_quota_a_quota(project):
    project.write("api.yaml", deployment())
    project.write("quota.yaml", quota("pods: 9"))
    for _ in range(2):
        assert project.run("check", "--format", "json", "-o", "report.json").code == 0
    assert project.run("budget", "--suggest-quota", "-o", "quota.yaml").code == 0
    assert 'pods: "2"' in project.read("quota.yaml")


def test_the_habit_of_kubectl_writes_no_file(project):
    result = project.run("check", "-o", "json")
    assert (result.code, "--format" in result.err, list(project.path.iterdir())) == (2, True, [])
