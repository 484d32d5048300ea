"""What users have written stays readable: the frozen files of each format, and the snippets of the manual."""

import re
import shlex
import shutil

import pytest

from reslint.config.read import read_config
from reslint.config.schema import schema
from reslint.settings import CgroupOptions, ChartConfig, EnvironmentConfig, NodeSpec, Override, RuleChoice, TemplatePath
from tests.layouts import sized
from tests.support import ROOT, TESTDATA, deployment, quota


@pytest.fixture
def frozen(project):
    shutil.copytree(TESTDATA / "formats/v1", project.path, dirs_exist_ok=True)
    return project


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", (ROOT / "docs/reference" / page).read_text("utf-8"))


def test_version_1_of_the_config(frozen):
    settings, here = read_config("config.yaml"), frozen.path
    top, *overrides = (step.choice for step in settings.rule_steps)
    assert top.rules.select == ("wrong-unit", "missing-requests", "missing-memory-limit", "unused-suppression")
    assert top.rules.extend_select[0] == "cpu-limit-set"
    assert top.rules.ignore == ("missing-memory-limit", "fractional-bytes")
    assert top.rules.levels == {"missing-requests": "error", "init-container-dominates": "warning"}
    assert sum(map(len, top.rules.options.values())) == 12
    assert top.rules.options["over-provisioned"] == {"times": 2.5}
    added = ("not-guaranteed", "wrong-unit")
    choice = RuleChoice(("wrong-unit",), added, ("cpu-limit-set",), {"wrong-unit": "note"}, {"wrong-unit": {}})
    assert tuple(overrides) == (Override(choice, ("app/",), ("outlet",), ("Pod",), {"tier": "db"}, ("critical",)),)
    release = ChartConfig(str(here / "chart"), (str(here / "chart/values.yaml"),), ("replicas=2",), "till")
    assert settings.environments == (
        EnvironmentConfig("prod", ("app/",), (release,), (str(here / "overlay"),), "outlet-prod", ("general",)),
    )
    general, real = settings.nodes
    assert general == NodeSpec("general", 4000, 16 * 2**30, "gke", 64, 100, 2**30, labels={"pool": "general"})
    listed = NodeSpec("real", 2000, 8 * 2**30, allocatable_cpu=1900, allocatable_memory=7 * 2**30, origin="node-object")
    assert real._replace(label_sets=()) == listed
    template = TemplatePath("spec.template", ("spec.size",), "spec.maxSize", True)
    assert settings.workload_kinds == (("example.com", "Farm", (template,)),)
    assert (settings.fail_on, settings.baseline, settings.exclude) == ("error", "baseline.json", ("vendor/",))
    assert (settings.namespace, settings.context, settings.node_count) == ("outlet", (str(here / "cluster"),), 3)
    assert (settings.cgroup, settings.version) == (CgroupOptions(50_000, "linear"), (1, 33))


def test_version_1_of_the_baseline(frozen):
    assert len(frozen.rules("app/baselined.yaml")) == 3
    code, out, err = frozen.run("check", "app/baselined.yaml", "--baseline", "baseline.json")
    assert (code, err) == (0, "")
    assert "no findings (3 not new)" in out


def test_version_1_covers_findings_on_the_objects_of_operators(project):
    """Version 1 saw only the values of these objects, and knew their findings by the object and the field's path."""
    shutil.copytree(TESTDATA / "formats/v1-operators", project.path, dirs_exist_ok=True)
    assert len(project.rules("baselined.yaml")) == 13
    code, out, err = project.run("check", "baselined.yaml", "--baseline", "baseline.json")
    assert (code, err) == (0, "")
    assert "no findings (13 not new)" in out
    report = project.json("check", "suppressed.yaml")
    assert (report["findings"], report["summary"]["suppressed"]) == ([], 4)


def test_version_1_of_suppressions(frozen):
    report = frozen.json("check", "app/suppressed.yaml")
    assert (report["findings"], report["summary"]["suppressed"]) == ([], 9)


@pytest.mark.parametrize("text", blocks("configuration.md", "yaml"), ids=lambda text: text.partition(":")[0])
def test_the_configs_in_the_manual(frozen, text):
    frozen.write("chart/values-prod.yaml", "replicas: 2\n")
    frozen.write("apps/api.yaml", deployment())
    frozen.write(".reslint.yaml", text)
    assert frozen.run("check", "apps", "--fail-on", "never")[::2] == (0, "")


def test_the_manual_names_every_top_level_key():
    page = (ROOT / "docs/reference/configuration.md").read_text("utf-8")
    assert [key for key in schema()["properties"] if not re.search(rf"`{key}`|\s{key}:", page)] == []


def test_the_suppressions_in_the_manual(project):
    [text] = blocks("adopting.md", "yaml")
    report = project.json("check", "-", stdin=text)
    assert (report["findings"], report["summary"]["suppressed"]) == ([], text.count("reslint"))


def test_the_commands_in_the_manual(project):
    project.write("quota.yaml", quota("requests.cpu: 12", namespace="shop"))
    project.write("db.yaml", deployment(sized("6500m", "8Gi"), name="db", namespace="shop", kind="StatefulSet"))
    project.write("api.yaml", deployment(sized(1, "4Gi"), namespace="shop", replicas=2))
    project.write("worker.yaml", deployment(None, name="worker", namespace="jobs"))
    project.commit()
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    project.write("api.yaml", deployment(sized(1, "4Gi"), namespace="shop", replicas=5))
    results = {
        line: project.run(*shlex.split(line)[1:])
        for block in blocks("adopting.md", "sh")
        for line in block.splitlines()
    }
    # No fix sizes the worker.
    assert {line: result.code for line, result in results.items()} == {line: int("--fix" in line) for line in results}
    assert [project.read(".reslint-baseline.json")] == blocks("adopting.md", "json")
