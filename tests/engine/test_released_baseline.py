"""A baseline and suppressions from the first release, which did not follow Flux or Argo CD, still cover their findings.

That release wrote `testdata/formats/v1-gitops/baseline.json`, and was silent on that folder with it.
"""

import json
import shutil

import pytest

from tests.render.support import chart, depends_on
from tests.support import TESTDATA, deployment, needs

pytestmark = needs("helm", "kustomize")
USE = ("--baseline", "baseline.json")


@pytest.fixture
def adopted(project):
    shutil.copytree(TESTDATA / "formats/v1-gitops", project.path, dirs_exist_ok=True)
    shutil.move(project.path / "mirrors.yaml", project.path / ".reslint.yaml")
    project.commit()
    return project


def edit(project, path, old, new):
    assert old in project.read(path)
    project.write(path, project.read(path).replace(old, new))


def test_every_finding_stays_covered_and_no_entry_is_stale(adopted):
    seen = {(f["rule"], f["severity"], f["location"]["path"], f["object"]["kind"]) for f in adopted.findings()}
    assert seen >= {
        # The baseline has these in another file, at a lower level, and on another object.
        ("request-exceeds-limit", "error", "clusters/prod/apps.yaml", "Deployment"),
        ("limit-range-violation", "error", "batch/report.yaml", "Deployment"),
        ("wrong-unit", "error", "releases/cache.yaml", "Deployment"),
    }
    code, out, err = adopted.run("check", *USE)
    assert (code, err) == (0, "")
    assert "no findings" in out


@pytest.mark.parametrize("path", ["clusters/prod/apps.yaml", "releases/cache.yaml", "sites/eu.yaml"])
def test_a_run_on_one_file_has_nothing_new_either(adopted, path):
    assert adopted.found(*USE, path) == []


def test_a_second_fault_of_the_same_kind_is_new(adopted):
    adopted.write("apps/api.yaml", adopted.read("apps/api.yaml") + "---\n" + deployment(None, name="api-admin"))
    edit(adopted, "releases/cache.yaml", "{memory: 400m}", "{memory: 400m}\n      limits: {memory: 800m}")
    assert adopted.found(*USE) == ["missing-requests@apps/api.yaml:19", "wrong-unit@releases/cache.yaml:13"]


def test_a_fault_that_only_another_rule_finds_is_new(adopted):
    edit(adopted, "releases/cache.yaml", "  values:\n", "  values:\n    server: {resources: {limits: {memory: 1Gi}}}\n")
    assert adopted.rules(*USE) == ["unused-value"]


def test_written_again_it_tells_one_cluster_from_another(adopted):
    prod = adopted.read("clusters/prod/apps.yaml")
    edit(adopted, "clusters/prod/apps.yaml", "path: ./policies", "path: ./apps/none")
    adopted.write("apps/none/kustomization.yaml", "resources: []")
    adopted.run("check", "--write-baseline", "baseline.json")
    assert {entry.get("tool") for entry in json.loads(adopted.read("baseline.json"))["findings"]} >= {"flux"}
    assert adopted.found(*USE) == []
    adopted.write("clusters/prod/apps.yaml", prod)
    assert adopted.found(*USE) == ["limit-range-violation@batch/report.yaml:12"]


def test_one_baseline_serves_whether_or_not_the_charts_are_fetched(adopted):
    adopted.run("check", "--write-baseline", "baseline.json", "releases")
    assert adopted.rules(*USE, "--no-config", "--ignore", "not-rendered", "releases") == []
    adopted.run("check", "--write-baseline", "baseline.json", "--no-config", "releases")
    assert adopted.rules(*USE, "releases") == []


def test_variants_that_lack_different_dependencies_stay_one_finding(project):
    dependencies = depends_on("name: db, condition: db.enabled", "name: cache, condition: cache.enabled")
    chart(project, more=dependencies)
    project.write("app/values-small.yaml", "db: {enabled: false}")
    entry = '{"path": "app/Chart.yaml", "rule": "not-checked", "level": "warning"}'
    project.write("baseline.json", f'{{"tool": "reslint", "version": 1, "findings": [{entry}]}}')
    assert project.rules() == ["not-checked"]
    assert project.found(*USE) == []


def test_a_chart_that_stops_at_another_template_stays_known(project):
    chart(project, template="{{ .Values.missing.name }}")
    project.write("app/templates/tests/ping.yaml", "{{ .Values.missing.port }}")
    chart(project, template="{{ .Values.missing.name }}", folder="web")
    entry = '{"path": "app/templates/tests/ping.yaml", "rule": "not-checked", "level": "warning"}'
    project.write("baseline.json", f'{{"tool": "reslint", "version": 1, "findings": [{entry}]}}')
    assert project.found(*USE) == ["not-checked@web/templates/api.yaml:1"]
