"""No output lands on an input, and a stream is written to and not replaced."""

import os
import subprocess

import pytest

from tests.support import RESLINT, deployment, documents, needs, quota

NODE = "apiVersion: v1\nkind: Node\nmetadata: {name: n}\nstatus: {capacity: {cpu: 4, memory: 16Gi}}\n"
FILES = {
    "api.yaml": deployment(),
    ".reslint.yaml": "baseline: known.json\nnodes: {small: {file: node.txt}}\n",
    "known.json": '{\n  "tool": "reslint",\n  "version": 1,\n  "findings": []\n}\n',
    "node.txt": NODE,
    "lib/Chart.yaml": "apiVersion: v2\nname: lib\nversion: 1.0.0\ntype: library\n",
    "lib/values.yaml": "size: 1\n",
    "lib/values.schema.json": "{}",
    "lib/.helmignore": "*.md\n",
    "lib/sizes.txt": "small\n",
    "lib/templates/_helpers.tpl": '{{ define "size" }}{{ .Files.Get "sizes.txt" }}{{ end }}\n',
    "base/kustomization.yaml": "configMapGenerator: [{name: c, envs: [app.env]}]\n",
    "base/app.env": "A=1\n",
    "base/patch.json": '[{"op": "add", "path": "/a", "value": 1}]',
    "presets/small.yml": "resources: {}\n",
}


@pytest.fixture
def filled(project):
    for name, text in FILES.items():
        project.write(name, text)
    project.commit()
    return project


def assert_refused(project, name, *words):
    before = project.read(name)
    result = project.run(*words)
    assert (result.code, project.read(name)) == (2, before)
    assert "was not overwritten" in result.err


@pytest.mark.parametrize("name", FILES)
def test_no_file_that_reslint_reads_is_overwritten(filled, name):
    assert_refused(filled, name, "check", "api.yaml", "--sarif", name)


@pytest.mark.parametrize(
    "words",
    [("check", "-o"), ("explain", "-o"), ("budget", "-o"), ("diff", "HEAD", "-o"), ("check", "--diff", "-o")],
)
def test_every_command_refuses(filled, words):
    assert_refused(filled, "lib/values.yaml", *words, "lib/values.yaml", "api.yaml")


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_a_link_is_no_way_round(filled, link):
    getattr(filled.path.parent / "report.txt", link)(filled.path / "lib/values.yaml")
    assert_refused(filled, "lib/values.yaml", "check", "api.yaml", "-o", "../report.txt")


def test_the_target_of_a_link_that_is_read_is_an_input(filled):
    filled.write("sizes", "resources: {}\n")
    (filled.path / "sizes.yaml").symlink_to("sizes")
    assert_refused(filled, "sizes", "check", "api.yaml", "-o", "sizes")


@pytest.mark.parametrize(
    ("words", "text"),
    [
        (("size", "--usage"), "pod,container,cpu,memory\napi-5d9c7b7f6d-abcde,app,50m,64Mi\n"),
        (("check", "--values"), "size: 2\n"),
        (("check", "--config"), "fail-on: never\n"),
        (("node", "--node"), NODE),
        (("check",), deployment(name="named")),
    ],
)
def test_a_file_that_the_command_names_is_an_input_whatever_it_is_called(project, words, text):
    project.write("api.yaml", deployment())
    project.write("../given", text)
    assert_refused(project, "../given", *words, "../given", "api.yaml", "-o", project.path.parent / "given")


def test_a_baseline_replaces_only_a_baseline(filled):
    assert filled.run("check", "api.yaml", "--write-baseline", "known.json").code == 0
    assert filled.run("check", "api.yaml", "--write-baseline", "lib/values.schema.json").code == 2
    assert filled.read("lib/values.schema.json") == "{}"


@pytest.mark.parametrize("name", ["report.json", "lib/report.json", "lib/report.md", "report.sarif"])
def test_an_earlier_report_is_replaced_in_any_format(filled, name):
    for format in ("json", "sarif", "gitlab", "text", "json"):
        assert filled.run("check", "api.yaml", "--format", format, "-o", name).code == 0


@pytest.mark.parametrize(
    "held",
    [
        quota("pods: 9", name="compute", namespace="other"),
        documents(quota("pods: 9", namespace="shop"), quota("pods: 9", namespace="other")),
        documents(quota("pods: 9", namespace="shop"), "notes: to keep\n"),
    ],
)
def test_a_suggested_quota_replaces_nothing_but_itself(project, held):
    project.write("api.yaml", deployment(namespace="shop"))
    project.write("q.yaml", held)
    assert_refused(project, "q.yaml", "budget", "--suggest-quota", "-o", "q.yaml")


def shell(script):
    return subprocess.run(["sh", "-c", script, "sh", *RESLINT], capture_output=True, text=True)


@needs("sh")
def test_standard_input_from_a_file_is_an_input(project):
    project.write("rendered", deployment())
    assert shell('"$@" check - -o rendered < rendered').returncode == 2
    assert project.read("rendered") == deployment()


@pytest.mark.parametrize(("name", "number"), [("/dev/stdout", 1), ("/dev/stderr", 2), ("/dev/fd/5", 5)])
@needs("sh")
def test_an_open_file_is_added_to(project, name, number):
    project.write("api.yaml", deployment())
    shell(f'{{ echo before >&{number}; "$@" check -o {name}; echo after >&{number}; }} {number}> log')
    lines = project.read("log").splitlines()
    assert (lines[0], "no findings" in lines[1], lines[2:]) == ("before", True, ["after"])


@needs("sh")
def test_a_named_pipe_stays_one(project):
    project.write("api.yaml", deployment())
    os.mkfifo("pipe")
    assert "no findings" in shell('"$@" check -o pipe & cat pipe; wait').stdout
    assert (project.path / "pipe").is_fifo()


@needs("sh")
def test_a_baseline_is_added_to_a_stream_without_reading_it(project):
    project.write("log", "before\n")
    assert shell('"$@" check --write-baseline /dev/stderr 2>> log').returncode == 0
    assert project.read("log").startswith('before\n{\n  "tool": "reslint"')


@pytest.mark.parametrize("other", ["--sarif", "--write-baseline"])
def test_two_outputs_cannot_share_a_file(project, other):
    result = project.run("check", "-o", "out.json", other, "./out.json")
    assert (result.code, "a file of their own" in result.err) == (2, True)
    assert not (project.path / "out.json").exists()
