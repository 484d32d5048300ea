"""The commands of docs/reference/ci.md."""

import os
import shlex

import pytest

from tests.integration.support import load, snippets
from tests.support import deployment

JOBS = {name: job for text in snippets("reference/ci.md", "yaml") for name, job in load(text).items()}


@pytest.fixture
def merge_request(project, monkeypatch):
    project.commit()
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    monkeypatch.setenv("CI_MERGE_REQUEST_DIFF_BASE_SHA", project.git("rev-parse", "HEAD").strip())
    project.write("api.yaml", deployment(None))
    project.commit()
    return project


def run(project, line):
    program, *words = shlex.split(os.path.expandvars(line), comments=True)
    assert program == "reslint"
    return project.run(*words).code


@pytest.mark.parametrize("name", JOBS)
def test_a_gitlab_job_writes_its_artifacts_and_then_fails(merge_request, name):
    assert [run(merge_request, line) for line in JOBS[name]["script"]] == [0, 1]
    artifacts = JOBS[name]["artifacts"]
    (path,) = [*artifacts.get("paths", ()), *artifacts.get("reports", {}).values()]
    assert "Deployment api" in merge_request.read(path)


@pytest.mark.parametrize("line", snippets("reference/ci.md", "sh")[0].splitlines())
def test_a_command_for_other_systems_fails_on_a_finding(merge_request, line):
    assert run(merge_request, line) == 1
