"""`--fix` and `--diff` change the bytes concerned, and nothing else."""

import json
import os
import stat

import pytest

from reslint import edits
from tests.support import deployment

SOURCE = """\
# Grüße, 😀: 400m of comment.
apiVersion: v1
kind: Pod
metadata: {name: api}

spec:
    containers:
    -   name: app   # trailing
        resources: &r {requests: {cpu: 400m, memory: "400m"}, limits: {memory:   '500MiB'}}\t# tab
"""
FIXED = SOURCE.replace('"400m"', '"400Mi"').replace("500MiB", "500Mi")
FORMS = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed": lambda text: text.replace("\n", "\r\n", 3).encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "latin-1 comment": lambda text: b"# Gr\xfc\xdfe\n" + text.encode(),
    "wide characters on the line": lambda text: (
        text.replace("name: app   # trailing\n        ", "{name: app, image: 😀é, ").replace("\t#", "}\t#").encode()
    ),
}
WIDE = {
    "utf-16-le": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
}


@pytest.mark.parametrize("form", [*FORMS, *WIDE])
def test_only_the_bytes_concerned(project, form):
    encode = (FORMS | WIDE)[form]
    path = project.write("api.yaml", encode(SOURCE))
    code, out, _ = project.run("check", "--fix")
    assert (code, path.read_bytes()) == (0, encode(FIXED))
    assert "2 fixed" in out
    version = path.stat()
    project.run("check", "--fix")
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (version.st_ino, version.st_mtime_ns)


@pytest.mark.parametrize(
    ("form", "name"),
    [
        *((form, "a/api.yaml") for form in FORMS),
        *(("plain", f"{name}.yaml") for name in ("a b", "ü", 'a"\\', "a\n\tb")),
    ],
)
def test_git_applies_the_diff(project, form, name):
    path = project.write(name, FORMS[form](SOURCE))
    project.commit()
    assert project.run("check", "--diff", "-o", "../fix.patch").code == 1
    assert path.read_bytes() == FORMS[form](SOURCE)
    project.git("apply", "../fix.patch")
    assert path.read_bytes() == FORMS[form](FIXED)
    assert project.run("check", "--diff")[:2] == (0, "")


def test_the_diff_of_utf_16_is_readable_and_says_that_it_is_no_patch(project):
    project.write("api.yaml", WIDE["utf-16-be"](SOURCE))
    _, out, err = project.run("check", "--diff")
    assert "400Mi" in out and "UTF-16" in err


def test_the_diff_carries_no_workflow_command(project, monkeypatch):
    project.write("api.yaml", SOURCE + "        workingDir: |\n          ::error::x ##[error]y\n")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    out = project.run("check", "--diff").out
    assert "error::x" in out and " ::error" not in out and "##[" not in out


def test_json_stays_json(project):
    container = {"name": "app", "image": "app", "resources": {"request": {"cpu": 1}, "limits": {"memory": 512}}}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": {"containers": [container]}}
    for indent in (None, "\t"):
        text = json.dumps(pod, indent=indent)
        project.write("pod.json", text)
        project.run("check", "--fix", "--unsafe-fixes")
        assert project.read("pod.json") == text.replace("512", '"512Mi"').replace("request", "requests")


def test_the_mode_and_a_symbolic_link_survive(project):
    path = project.write("real/api.yaml", SOURCE)
    path.chmod(0o640)
    os.symlink("real/api.yaml", "link.yaml")
    assert "2 fixed" in project.run("check", "--fix").out
    assert (os.path.islink("link.yaml"), stat.S_IMODE(path.stat().st_mode)) == (True, 0o640)
    assert (project.read("link.yaml"), os.listdir("real")) == (FIXED, ["api.yaml"])


def test_a_link_out_of_the_repository_is_not_followed(project):
    outside = project.write("../outside.yaml", SOURCE)
    os.symlink(outside, "link.yaml")
    project.commit()
    assert project.rules("--fix") == ["not-checked"]
    assert outside.read_text() == SOURCE


@pytest.mark.parametrize(
    ("prepare", "reason"),
    [(lambda path: path.chmod(0o444), "read-only"), (lambda path: os.link(path, "../twin"), "hard links")],
)
def test_a_file_that_cannot_be_replaced_is_left(project, prepare, reason):
    prepare(project.write("api.yaml", SOURCE))
    project.write("web.yaml", deployment("{limits: {cpu: 1, memory: 400m}}", name="web"))
    code, out, err = project.run("check", "--fix")
    assert (code, project.read("api.yaml")) == (1, SOURCE)
    assert reason in err and "2 errors (1 fixed" in out


@pytest.mark.parametrize("moment", ["plan", "apply"])
def test_a_file_that_changed_meanwhile_is_left(project, monkeypatch, moment):
    project.write("api.yaml", SOURCE)
    real, theirs = getattr(edits, moment), SOURCE + "# Saved in an editor.\n"

    def save_first(*arguments):
        project.write("api.yaml", theirs)
        return real(*arguments)

    monkeypatch.setattr(edits, moment, save_first)
    code, _, err = project.run("check", "--fix")
    assert (code, project.read("api.yaml")) == (1, theirs)
    assert "changed while it was being checked" in err


def test_a_write_that_fails_leaves_nothing_behind(project, monkeypatch):
    def fail(_descriptor):
        raise OSError(28, "No space left on device")

    project.write("api.yaml", SOURCE)
    monkeypatch.setattr(os, "fsync", fail)
    assert "no space left" in project.run("check", "--fix").err
    assert (os.listdir(), project.read("api.yaml")) == (["api.yaml"], SOURCE)


def test_a_piped_diff_carries_no_inline_command_and_a_file_is_exact(project):
    project.write("api.yaml", SOURCE + "        workingDir: |\n          ::1 ##[error]y\n")
    out = project.run("check", "--diff").out
    assert "  ::1 ##" in out and "##[" not in out
    project.run("check", "--diff", "-o", "../fix.patch")
    assert "##[error]y" in project.read("../fix.patch")
