import json
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest

from reslint.checks.registry import RULES
from reslint.output.check import sarif
from tests.output.support import WRONG_UNIT, named, write_above_default, write_each_level
from tests.support import SHARED, deployment, needs, needs_shared

SCHEMA = "schemas/sarif-schema-2.1.0.json"
GITHUB_RULES = (
    "GH1001.ProvideRequiredLocationProperties",
    "GH1003.ProvideRequiredRegionProperties",
    "GH1004.ReviewArraysThatExceedConfigurableDefaults",
    "GH1005.LocationsMustBeRelativeUrisOrFilePaths",
    "GH1007.ProvideFullyFormattedMessageStrings",
)


def log_of(project, *words, stdin=""):
    return json.loads(project.run("check", "--format", "sarif", *words, stdin=stdin).out)


def results(project, *words):
    return log_of(project, *words)["runs"][0]["results"]


def uri(location):
    return location["physicalLocation"]["artifactLocation"]["uri"]


def covered(project, path, region):
    assert region["startLine"] == region["endLine"]
    return project.read(path).splitlines()[region["startLine"] - 1][region["startColumn"] - 1 : region["endColumn"] - 1]


@pytest.fixture(params=["clean", "varied"])
def log(request, project):
    if request.param == "clean":
        return log_of(project)
    write_each_level(project)
    write_above_default(project)
    project.write("a b/c:d #1 é%.yaml", named("[a](1) {0} { \\"))
    project.write("broken.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {name: a\n")
    project.write(
        "block.yaml", deployment("\n          limits:\n            cpu: 1\n            memory: |\n              1GB")
    )
    project.write("empty.yaml", deployment("{requests: {cpu: , memory: 1Gi}, limits: {memory: 1Gi}}"))
    project.write("binary.yaml", b"\0")
    varied = log_of(project, ".", "-", stdin=deployment(WRONG_UNIT))
    assert len(varied["runs"][0]["results"]) == 10
    return varied


def multitool(log, folder):
    """What Microsoft's validator objects to. It exits 0 either way."""
    # The npm launcher passes arguments through a shell, which would split `Sarif;Gh`.
    packages = Path(shutil.which("sarif-multitool")).resolve().parent.parent
    (program,) = packages.glob("sarif-multitool-*/Sarif.Multitool")
    # SARIF2006 would fetch every address in the log.
    states = dict.fromkeys(GITHUB_RULES, "Error") | {"SARIF2006.UrisShouldBeReachable": "Disabled"}
    options = "".join(
        f'<Properties Key="{rule}.Options"><Property Key="RuleEnabled" Value="{state}"/></Properties>'
        for rule, state in states.items()
    )
    (folder / "rules.xml").write_text(f"<Properties>{options}</Properties>")
    (folder / "log.sarif").write_text(json.dumps(log, indent=2))
    words = ["validate", "log.sarif", "--rule-kind", "Sarif;Gh", "--config", "rules.xml", "-o", "verdict.sarif"]
    subprocess.run([program, *words, "--log", "ForceOverwrite"], cwd=folder, check=True, capture_output=True)
    verdict = json.loads((folder / "verdict.sarif").read_text(encoding="utf-8-sig"))
    return [(result["ruleId"], result["message"].get("id")) for result in verdict["runs"][0]["results"]]


@needs_shared(SCHEMA)
def test_the_schema_accepts_it(log):
    schema = json.loads((SHARED / SCHEMA).read_text("utf-8"))
    jsonschema.Draft4Validator(schema).validate(log)
    assert log["$schema"] == schema["id"]


@needs("sarif-multitool")
def test_the_multitool_accepts_it_for_github(log, tmp_path):
    # It also advises a link to the tool's home page, and reslint has none. The spelling is its own.
    assert set(multitool(log, tmp_path)) <= {("SARIF2005", "Warning_ProvideToolnformationUri")}


@needs("sarif-multitool")
def test_the_multitool_would_notice_a_missing_region(project, tmp_path):
    write_each_level(project)
    log = log_of(project)
    del log["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"]
    assert "GH1003" in dict(multitool(log, tmp_path))


def test_a_clean_run_has_an_empty_list_which_closes_old_alerts(project):
    (run,) = log_of(project)["runs"]
    assert run["results"] == [] and run["invocations"] == [{"executionSuccessful": True}]
    assert "automationDetails" not in run


def test_each_rule_has_its_help(project):
    rules = log_of(project)["runs"][0]["tool"]["driver"]["rules"]
    assert [rule["id"] for rule in rules] == list(RULES)
    for rule in rules:
        assert 0 < len(rule["shortDescription"]["text"]) <= 1024 and 0 < len(rule["fullDescription"]["text"]) <= 1024
        assert "## Fix" in rule["help"]["markdown"] and rule["help"]["text"]
        assert rule["defaultConfiguration"].get("enabled", True) != RULES[rule["id"]].opt_in


def test_each_result_has_its_level_its_rule_and_the_fingerprint_of_the_json(project):
    write_each_level(project)
    (run,) = log_of(project)["runs"]
    assert [result["level"] for result in run["results"]] == ["note", "warning", "error"]
    for result, finding in zip(run["results"], project.findings(), strict=True):
        assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == finding["rule"]
        assert result["partialFingerprints"] == {"reslint/v1": finding["fingerprint"]}


def test_the_message_links_to_the_related_place(project):
    write_above_default(project)
    (result,) = results(project)
    (related,) = result["relatedLocations"]
    assert f"[{related['message']['text']}]({related['id']})" in result["message"]["text"]
    assert covered(project, uri(related), related["physicalLocation"]["region"]) == "250m"


def test_regions_count_code_points_and_a_fix_spares_the_quotes(project):
    resources = "{claims: [name: 😀é], requests: {cpu: 1, memory: '400m'}, limits: {memory: 1Gi}}"
    project.write("a.yaml", deployment(resources))
    (run,) = log_of(project, "--select", "wrong-unit")["runs"]
    (result,) = run["results"]
    assert run["columnKind"] == "unicodeCodePoints"
    assert covered(project, "a.yaml", result["locations"][0]["physicalLocation"]["region"]) == "'400m'"
    (replacement,) = result["fixes"][0]["artifactChanges"][0]["replacements"]
    assert covered(project, "a.yaml", replacement["deletedRegion"]) == "400m"
    assert replacement["insertedContent"] == {"text": "400Mi"}


def test_paths_are_percent_encoded(project):
    project.write("my app/é:#%.yaml", deployment(WRONG_UNIT))
    assert uri(results(project)[0]["locations"][0]) == "my%20app/%C3%A9%3A%23%25.yaml"


def test_a_link_is_resolved(project):
    project.write("real/api.yaml", deployment(WRONG_UNIT))
    (project.path / "link.yaml").symlink_to("real/api.yaml")
    assert [uri(result["locations"][0]) for result in results(project, "link.yaml")] == ["real/api.yaml"]
    assert [uri(result["locations"][0]) for result in results(project)] == ["real/api.yaml"]


def test_suppressed_findings_are_left_out(project):
    project.write("a.yaml", deployment(WRONG_UNIT + "  # reslint: ignore[wrong-unit] meant"))
    assert results(project) == []


def test_past_the_limit_the_most_severe_are_kept(project, monkeypatch):
    monkeypatch.setattr(sarif, "MAX_RESULTS", 2)
    write_each_level(project)
    (run,) = log_of(project)["runs"]
    assert [result["level"] for result in run["results"]] == ["error", "warning"]
    assert "2 most severe of 3" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]
