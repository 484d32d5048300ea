import pytest

from tests.support import deployment, limit_range, needs

WRONG_UNIT = deployment("{requests: {cpu: 100m, memory: 128m}, limits: {memory: 128Mi}}")


@pytest.mark.parametrize("paths", [(), ("-",), ("apps/api.yaml",), (".",)])
def test_standard_input_takes_the_place_of_the_file(project, paths):
    project.write("apps/api.yaml", deployment())
    project.commit()
    found = project.found("--stdin-filename", "apps/api.yaml", *paths, stdin=WRONG_UNIT)
    assert found == ["wrong-unit@apps/api.yaml:11"]


def test_a_file_that_is_not_on_disk_meets_its_neighbours_and_its_config(project):
    project.write("apps/limits.yaml", limit_range("max: {memory: 64Mi}", namespace="shop"))
    text = deployment(namespace="shop")
    assert project.rules("--stdin-filename", "apps/new.yaml", stdin=text) == ["limit-range-violation"]
    project.write("apps/.reslint.yaml", "exclude: [new.yaml]\n")
    assert project.rules("--stdin-filename", "apps/new.yaml", stdin=text) == []


@needs("helm")
def test_a_values_file_is_rendered_with_its_chart(project):
    project.write("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n")
    project.write("chart/templates/api.yaml", deployment("{{ toJson .Values.resources }}"))
    project.write("chart/values.yaml", "")
    values = "resources:\n  requests: {cpu: 2, memory: 1Gi}\n  limits: {cpu: 1, memory: 1Gi}\n"
    found = project.found("--stdin-filename", "chart/values.yaml", stdin=values)
    assert found == ["request-exceeds-limit@chart/values.yaml:2"]


def test_the_fixes_are_shown_and_never_written(project):
    project.write("api.yaml", WRONG_UNIT)
    assert "+++ b/api.yaml" in project.run("check", "--diff", "--stdin-filename", "api.yaml", stdin=WRONG_UNIT).out
    assert project.run("check", "--fix", "--stdin-filename", "api.yaml", stdin=WRONG_UNIT).code == 2
    assert project.read("api.yaml") == WRONG_UNIT


@pytest.mark.parametrize("words", [(".",), ("",), ("-",), ("new/",), ("a.yaml", "--config", "-")])
def test_wrong_usage(project, words):
    result = project.run("check", "--stdin-filename", *words, stdin=deployment())
    assert result.code == 2
    assert "--stdin-filename takes" in result.err or "only once" in result.err


def test_the_server_says_what_to_install(project, monkeypatch):
    monkeypatch.setattr("reslint.commands.server.find_spec", lambda name: None)
    result = project.run("server")
    assert (result.code, "reslint[server]" in result.err) == (2, True)
