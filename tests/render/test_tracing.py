"""An exception in a tracer costs a finding its exact place, and is never passed over in silence."""

import pytest

from reslint.render.helm.trace import HelmTracer
from tests.render.support import TOO_SMALL, chart, places
from tests.support import needs

pytestmark = needs("helm")


@pytest.fixture(autouse=True)
def _broken_tracer(project, monkeypatch):
    chart(project, f"resources: {TOO_SMALL}")
    monkeypatch.setattr(HelmTracer, "trace", lambda *_arguments: 1 / 0)


def test_the_finding_is_kept_and_the_fault_is_named(project, monkeypatch):
    monkeypatch.delenv("RESLINT_DEBUG", raising=False)
    assert places(project) == ["wrong-unit@app/Chart.yaml:~"]
    assert "ZeroDivisionError" in project.run("check").err


def test_it_is_raised_for_debugging(project, monkeypatch):
    monkeypatch.setenv("RESLINT_DEBUG", "1")
    with pytest.raises(ZeroDivisionError):
        project.run("check")
