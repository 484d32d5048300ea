import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from reslint.output.check.formats import FORMATS
from tests.output.support import WRONG_UNIT, write_above_default, write_each_level
from tests.support import RESLINT, deployment, documents

each_format = pytest.mark.parametrize("format", FORMATS)


def report(project, format, *words):
    return project.run("check", "--format", format, *words).out


def fingerprints(project):
    return [finding["fingerprint"] for finding in project.findings()]


@each_format
def test_exit_codes(project, format):
    def code(*words):
        return project.run("check", "--format", format, *words).code

    write_each_level(project)
    assert [code("a.yaml"), code("b.yaml"), code("c.yaml")] == [0, 1, 1]
    assert [code("a.yaml", "--fail-on", "note"), code("b.yaml", "--fail-on", "error")] == [1, 0]
    assert [code("--fail-on", "never"), code("absent.yaml"), code("--select", "absent")] == [0, 2, 2]


@each_format
def test_a_file_gets_what_standard_output_would(project, format):
    write_each_level(project)
    expected = report(project, format)
    assert project.run("check", "--format", format, "--output", "report.out") == (1, "", "")
    assert project.read("report.out") == expected


@each_format
def test_rendered_helm_output_names_its_template(project, format):
    rendered = documents("", "# Source: shop/templates/api.yaml\n" + deployment(WRONG_UNIT))
    assert "rendered from shop/templates/api.yaml" in project.run("check", "--format", format, "-", stdin=rendered).out


@pytest.mark.parametrize("format", ["json", "sarif", "github", "gitlab", "junit", "markdown"])
def test_paths_for_machines_are_from_the_root(project, monkeypatch, format):
    write_above_default(project)
    project.commit()
    from_root = report(project, format)
    monkeypatch.chdir("shop")
    assert "shop/api.yaml" in from_root and report(project, format) == from_root


def test_sarif_can_go_to_a_file_while_text_goes_to_the_log(project):
    write_each_level(project)
    expected = report(project, "text"), report(project, "sarif")
    assert (project.run("check", "--sarif", "out.sarif").out, project.read("out.sarif")) == expected


@pytest.mark.parametrize("flag", ["--output", "--sarif"])
def test_a_file_that_cannot_be_written(project, flag):
    result = project.run("check", flag, "absent/out")
    assert result.code == 2 and "absent/out cannot be written" in result.err


@pytest.mark.parametrize(
    "words",
    [(), ("--no-cache", "--fail-on=note"), ("--format", "concise"), ("--format", "json"), ("--format", "github")],
)
def test_check_in_a_pipe_imports_nothing_heavy(project, words):
    write_each_level(project)
    command = [sys.executable, "-X", "importtime", *RESLINT[1:], "check", *words, "c.yaml"]
    result = subprocess.run(command, capture_output=True, text=True)
    imported = set(re.findall(r"\| +(\w+)[\w.]*$", result.stderr, re.M))
    assert result.returncode == 1 and "reslint" in imported
    assert not imported & {"rich", "jsonschema", "sarif_om", "attrs"}


def test_json_has_the_documented_fields(project):
    write_above_default(project)
    data = project.json("check")
    (finding,) = data["findings"]
    assert data["version"] == 1
    assert (finding["rule"], finding["severity"], finding["units"]) == ("request-exceeds-limit", "error", ["shop"])
    assert finding["location"] == {"path": "shop/api.yaml", "line": 11, "column": 37, "end_line": 11, "end_column": 41}
    assert finding["object"] == {"kind": "Deployment", "namespace": "shop", "name": "api", "container": "app"}
    assert [project.marked(one["location"]) for one in finding["related"]] == ["250m"]
    counts = {"files": 2, "workloads": 1, "not_checked": 0, "errors": 1, "warnings": 0, "notes": 0, "suppressed": 0}
    assert counts.items() <= data["summary"].items()


def test_a_fingerprint_outlasts_lines_and_values_but_not_names(project):
    project.write("a.yaml", deployment(WRONG_UNIT))
    first = fingerprints(project)
    project.write("a.yaml", "# moved\n" + deployment(WRONG_UNIT.replace("400m", "300m")))
    assert fingerprints(project) == first
    project.write("a.yaml", deployment(WRONG_UNIT, name="other"))
    assert fingerprints(project) != first


def test_twins_get_different_fingerprints(project):
    project.write("a.yaml", documents(*[deployment(WRONG_UNIT)] * 3))
    assert len(set(fingerprints(project))) == 3


def test_github_lists_the_most_severe_first(project):
    write_each_level(project)
    error, warning, notice, last = report(project, "github").splitlines()
    place = "file=c.yaml,line=11,endLine=11,col=51,endColumn=55"
    assert error.startswith(f"::error {place},title=reslint (wrong-unit)::c.yaml:11:51: memory request 400m")
    assert error.endswith("%0Ahelp: write 400Mi")
    assert warning.startswith("::warning file=b.yaml,") and notice.startswith("::notice file=a.yaml,")
    assert last.startswith("Checked 3 files")


def test_github_marks_the_lines_of_a_block_scalar_and_no_more(project):
    project.write(
        "a.yaml", deployment("\n          limits:\n            memory: |\n              1GB\n            cpu: 1")
    )
    assert report(project, "github").startswith("::error file=a.yaml,line=13,endLine=14,title=")


def test_github_names_no_file_for_standard_input(project):
    assert project.run("check", "--format", "github", "-", stdin=deployment(WRONG_UNIT)).out.startswith(
        "::error title="
    )


def test_github_is_picked_on_actions_unless_told_otherwise(project, monkeypatch):
    write_each_level(project)
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert project.run("check").out == report(project, "github")
    assert report(project, "text").startswith("note[")
    project.run("check", "--output", "report.txt")
    assert project.read("report.txt").startswith("note[")


def test_gitlab(project):
    assert json.loads(report(project, "gitlab")) == []
    write_each_level(project)
    items = json.loads(report(project, "gitlab"))
    assert [item["severity"] for item in items] == ["info", "minor", "major"]
    assert [item["fingerprint"] for item in items] == fingerprints(project)
    assert items[2]["check_name"] == "wrong-unit" and "400m" in items[2]["description"]
    assert items[2]["location"] == {"path": "c.yaml", "lines": {"begin": 11}}


def test_junit_has_one_passing_case_when_clean(project):
    (case,) = ElementTree.fromstring(report(project, "junit")).findall("testsuite/testcase")
    assert list(case) == []


def test_junit_has_one_failure_a_finding(project):
    write_each_level(project)
    write_above_default(project)
    suite = ElementTree.fromstring(report(project, "junit")).find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), len({case.get("name") for case in suite})) == ("4", "4", 4)
    failure = suite.find("testcase[@file='shop/api.yaml']/failure")
    assert failure.get("message") in failure.text
    assert "\nshop/limits.yaml:6: " in failure.text and "\nhelp: " in failure.text


def test_markdown_lists_the_most_severe_first(project):
    assert "|" not in report(project, "markdown")
    write_each_level(project)
    assert re.findall(r"^\| (\w+) \|", report(project, "markdown"), re.M) == ["Level", "error", "warning", "note"]


def test_markdown_fits_a_pull_request_comment(project):
    project.write("a.yaml", documents(*(deployment(WRONG_UNIT, name=f"api-{n}") for n in range(600))))
    out = report(project, "markdown")
    assert len(out) < 65_536
    assert out.count("| error |") + int(re.search(r"and (\d+) more", out)[1]) == 600
