"""reslint as a library."""

import io
import pickle
import re
from collections.abc import Mapping
from fractions import Fraction

import pytest

from reslint import api
from reslint import project as project_module
from reslint.kube.quantity import Quantity
from tests.support import ROOT, deployment, quota

TOO_HIGH = "{requests: {cpu: 2, memory: 128Mi}, limits: {cpu: 1, memory: 128Mi}}"
REPORTS = {
    "check": api.check,
    "fixes": api.fixes,
    "explain": api.explain,
    "budget": api.budget,
    "suggest_quotas": api.suggest_quotas,
    "node": api.node,
    "diff": lambda loaded: api.diff(loaded, "HEAD"),
}


@pytest.fixture
def shop(project):
    project.write("deploy/api.yaml", deployment(namespace="shop"))
    project.write("deploy/quota.yaml", quota("requests.cpu: 2", namespace="shop"))
    project.commit()
    project.write("deploy/api.yaml", deployment(namespace="shop", replicas=3))
    project.write("deploy/web.yaml", deployment(TOO_HIGH, name="web", namespace="shop"))
    project.write("deploy/broken.yaml", "kind: Deployment\nspec: [\n  containers: resources\n")
    return api.Project([project.path / "deploy"], api.Options(node=("cpu=4,memory=8Gi",)))


def assert_plain(value):
    if isinstance(value, Mapping):
        value = tuple(value.items())
    if isinstance(value, tuple | frozenset):
        for item in value:
            assert_plain(item)
    else:
        assert isinstance(value, str | bytes | int | float | Fraction | Quantity | None), type(value)


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_is_plain_data_and_nothing_is_printed(shop, name, capfd):
    report = REPORTS[name](shop)
    assert_plain(report)
    assert pickle.loads(pickle.dumps(report)) == report
    assert capfd.readouterr() == ("", "")


def test_several_reports_share_one_analysis(shop, monkeypatch):
    calls, analyse = [], project_module.analyse
    monkeypatch.setattr(project_module, "analyse", lambda *arguments: calls.append(1) or analyse(*arguments))
    first = api.check(shop)
    assert [one.ref.name for one in api.explain(shop).workloads] == ["api", "web"]
    assert str(api.budget(shop).namespaces[0].charges.steady["requests.cpu"]) == "300m"
    assert (api.check(shop), len(calls)) == (first, 1)


def test_a_report_holds_its_source_lines(shop, project):
    report = api.check(shop)
    (project.path / "deploy/web.yaml").unlink()
    assert TOO_HIGH in report.source_lines["deploy/web.yaml", 11]
    assert report.fails("error") and not report.fails("never")


def test_what_was_left_out_is_data(shop):
    assert [gap.span.path for gap in api.budget(shop).coverage.not_checked] == ["deploy/broken.yaml"]


def test_standard_input_is_any_stream(project):
    report = api.check(api.Project(["-"], stdin=io.BytesIO(deployment(TOO_HIGH).encode())))
    assert [(one.rule, one.span.path) for one in report.findings] == [("request-exceeds-limit", "<stdin>")]


def test_a_mistake_in_the_options_is_an_exception(project):
    with pytest.raises(api.UsageError, match="there is no rule `wrong-units`"):
        api.check(api.Project(options=api.Options(select=("wrong-units",))))


def test_the_documented_example_runs(shop, capsys):
    example, _ = re.findall(r"```python\n(.*?)```", (ROOT / "docs/reference/api.md").read_text("utf-8"), re.S)
    exec(example, {})
    printed = capsys.readouterr().out
    assert "deploy/web.yaml:11 request-exceeds-limit" in printed and "shop 400m" in printed
