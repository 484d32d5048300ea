"""Files that feed a run may be pipes, and no locale changes how they are read."""

import os
import subprocess

import pytest

from tests.support import RESLINT, deployment, needs, not_on_windows

NODE = "apiVersion: v1\nkind: Node\nmetadata: {name: n}\nstatus: {capacity: {cpu: 4, memory: 1Gi}}\n"
ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.fixture(params=["-", pytest.param("pipe", marks=not_on_windows("has no /dev/fd"))])
def piped(request, project):
    """Runs `check` with an option whose file is a stream of this text."""

    def rules(option, text):
        if request.param == "-":
            return project.rules(option, "-", stdin=text)
        reading, writing = os.pipe()
        with open(writing, "w") as pipe:
            pipe.write(text)
        with open(reading):
            return project.rules(option, f"/dev/fd/{reading}")

    return rules


def test_the_config_may_be_a_pipe(project, piped):
    project.write("api.yaml", deployment(None))
    assert piped("--config", "ignore: [missing-requests]\n") == []


def test_a_node_may_be_a_pipe(project, piped):
    project.write("api.yaml", deployment("{requests: {cpu: 1, memory: 2Gi}, limits: {memory: 2Gi}}"))
    assert piped("--node", NODE) == ["does-not-fit-node"]


@needs("helm")
def test_values_may_be_a_pipe(project, piped):
    project.write("Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n")
    project.write("templates/api.yaml", deployment("{{ toJson .Values.resources }}"))
    project.commit()
    values = "resources: {requests: {cpu: 1, memory: 2Gi}, limits: {memory: 1Gi}}\n"
    assert piped("--values", values) == ["request-exceeds-limit"]


def test_standard_input_serves_one_purpose(project):
    result = project.run("check", "-", "--config", "-", stdin="{}")
    assert (result.code, "only once" in result.err) == (2, True)


@needs("kustomize")
def test_an_ascii_locale_changes_nothing(project):
    project.write(".reslint.yaml", "# café\ncontext: [thé]\n")
    project.write("thé/none.yaml", "")
    project.write("app/kustomization.yaml", "resources: [café.yaml]\n")
    project.write("app/café.yaml", deployment(None))
    project.commit()
    run = subprocess.run([*RESLINT, "check", "--format", "concise"], env=os.environ | ASCII, capture_output=True)
    assert (run.returncode, run.stderr) == (1, b"")
    assert run.stdout.decode().startswith("app/café.yaml:9:15: warning")
