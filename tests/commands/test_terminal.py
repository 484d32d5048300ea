import json
import re
import shlex
import subprocess

import pytest
from ruamel.yaml import YAML

from tests.support import RESLINT, deployment, needs, quota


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


COMMAND = "##[error]x"
SCALED_DOWN = "pod,container,cpu,memory\napi-6d4cf56db6-x2x7k,app,10m,20Mi\n"
PATCHES = [("check", "--diff"), ("size", "--diff", "--usage", "usage.csv")]


def write_for_patches(project):
    wrong = deployment("{requests: {cpu: 900m, memory: 400m}, limits: {memory: 512Mi}}", name="wrong")
    for name, text in {"api.yaml": deployment(), "wrong.yaml": wrong}.items():
        project.write(name, f"{text}# {COMMAND}\n")
    project.write("usage.csv", SCALED_DOWN)


@pytest.mark.parametrize("words", PATCHES)
@pytest.mark.parametrize("variable", ["GITHUB_ACTIONS", "TF_BUILD", "TEAMCITY_VERSION"])
def test_a_patch_in_a_ci_log_commands_nothing(project, monkeypatch, words, variable):
    write_for_patches(project)
    monkeypatch.setenv(variable, "true")
    result = project.run(*words)
    assert "##\\[error]x" in result.out and COMMAND not in result.out and "-o FILE" in result.err


@pytest.mark.parametrize("words", PATCHES)
def test_a_patch_in_a_file_is_exact_and_in_a_pipe_holds_no_command(project, monkeypatch, words):
    write_for_patches(project)
    piped = project.run(*words).out
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    project.run(*words, "-o", "named.patch")
    with open(project.path / "redirected.patch", "wb") as file:
        subprocess.run([*RESLINT, *words], stdout=file, stderr=subprocess.DEVNULL)
    assert COMMAND in project.read("named.patch") == project.read("redirected.patch")
    assert COMMAND not in piped and piped.count("\n") == project.read("named.patch").count("\n")
    project.git("apply", "named.patch")


@pytest.mark.parametrize(
    "words",
    [
        *(("budget", "--format", format) for format in ("text", "json", "csv", "markdown")),
        *(("diff", "HEAD", "--format", format) for format in ("text", "json", "markdown")),
        *(("explain", "--format", format) for format in ("text", "json")),
        *(("node", "--node", "cpu=4,memory=8Gi", "--format", format) for format in ("text", "json")),
        ("budget", "--suggest-quota"),
        ("check", "--write-baseline", "-"),
    ],
    ids=" ".join,
)
def test_no_view_lets_a_command_through(project, words):
    project.commit()
    name = json.dumps(f"::a{COMMAND}\x1b[2J")
    project.write("api.yaml", deployment("{requests: {cpu: 100m}}", name=name, namespace=name))
    result = project.run(*words)
    assert "error" in result.out and not re.search(r"##\[|^\s*::\w|\x1b", result.out + result.err, re.M)


def test_a_suggested_quota_keeps_its_namespace_exactly(project):
    project.write("api.yaml", deployment(namespace=json.dumps(COMMAND)))
    assert YAML(typ="safe").load(project.run("budget", "--suggest-quota").out)["metadata"]["namespace"] == COMMAND


@needs("sh")
@pytest.mark.parametrize(
    ("rest", "code", "said"),
    [
        ("check >&-", 2, "standard output is closed"),
        ("check -o report.txt >&-", 1, ""),
        ("check - <&-", 2, "standard input, which is closed"),
        ("check - 0>/dev/null", 2, "standard input cannot be read"),
        ("check <&-", 1, ""),
        ("check --write-baseline known.json 2>&-", 0, ""),
        ("check --write-baseline known.json 2</dev/null", 0, ""),
        ("check --no-such-option 2>&-", 2, ""),
        ("check -o report.txt <&- >&- 2>&-", 1, ""),
        ("--version >&-", 0, ""),
    ],
)
def test_a_closed_standard_stream_is_no_fault(project, rest, code, said):
    project.write("api.yaml", deployment(None))
    result = subprocess.run(["sh", "-c", f"{shlex.join(RESLINT)} {rest}"], capture_output=True, text=True)
    assert (result.returncode, bool(result.stderr)) == (code, bool(said)) and said in result.stderr
    assert "reslint:" not in result.stdout
