"""Short ways to write charts and overlays, and to watch the programs that render them."""

import os
import shlex
import shutil
import tarfile
import textwrap

import pytest

from tests.support import HEALTHY, deployment

TOO_SMALL = "{requests: {cpu: 100m, memory: 400m}, limits: {memory: 128Mi}}"
FROM_VALUES = "{{ toJson .Values.resources }}"


def chart(project, values=f"resources: {HEALTHY}\n", template=None, *, folder="app", name=None, more=""):
    """Its one template is a Deployment of the chart's name. `more` starts on line 4 of Chart.yaml."""
    name = name or folder.rpartition("/")[2]
    project.write(f"{folder}/Chart.yaml", f"apiVersion: v2\nname: {name}\nversion: 1.0.0\n{more}")
    project.write(f"{folder}/values.yaml", values)
    project.write(f"{folder}/templates/api.yaml", template or deployment(FROM_VALUES, name='"{{ .Chart.Name }}"'))


def depends_on(*entries):
    """Each entry is flow YAML without its braces. The first is on line 5 of Chart.yaml."""
    return "dependencies:\n" + "".join(f"- {{version: 1.0.0, {entry}}}\n" for entry in entries)


def base(project, manifest=None, folder="base"):
    project.write(f"{folder}/api.yaml", manifest or deployment())
    project.write(f"{folder}/kustomization.yaml", "resources: [api.yaml]\n")


def overlay(project, folder="prod", more="", *, patch=None):
    """`more` starts on line 2."""
    patches = "patches: [{path: patch.yaml}]\n" if patch else ""
    project.write(
        f"{folder}/kustomization.yaml", "resources: [../base]\n" + textwrap.dedent(more).lstrip("\n") + patches
    )
    if patch:
        project.write(f"{folder}/patch.yaml", patch)


def merge_patch(resources, *, name="api", container="app"):
    """The container's name is on line 8, and its resources are on line 9."""
    return (
        f"apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: {name}}}\nspec:\n  template:\n    spec:\n"
        f"      containers:\n      - name: {container}\n        resources: {resources}\n"
    )


def pack(project, folder):
    """Replaces a folder by an archive of it, named FOLDER.tgz."""
    with tarfile.open(project.path / f"{folder}.tgz", "w:gz") as archive:
        archive.add(project.path / folder, folder.rpartition("/")[2])
    shutil.rmtree(project.path / folder)


def place(project, location):
    """An exact place is "path:line:the text that it covers", and an approximate one is "path:~"."""
    if location.get("approximate"):
        return f"{location['path']}:~"
    return f"{location['path']}:{location['line']}:{project.marked(location)}"


def places(project, *words):
    return [f"{finding['rule']}@{place(project, finding['location'])}" for finding in project.findings(*words)]


class Programs:
    """A folder that is first on PATH."""

    def __init__(self, folder, monkeypatch):
        self.folder = folder
        self._log = folder / "log"
        self._monkeypatch = monkeypatch
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def script(self, name, body):
        if os.name == "nt":
            pytest.skip("Windows runs no shell script as a program")
        (self.folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.folder / name).chmod(0o755)

    def watch(self, name, version=None):
        """Logs each render, and leaves it to the real program."""
        elsewhere = os.pathsep.join(path for path in os.get_exec_path() if path != str(self.folder))
        own_version = f'[ "$1" = version ] && echo {version} && exit\n' if version else ""
        log = f'[ "$1" = version ] || echo "$*" >> {shlex.quote(str(self._log))}\n'
        self.script(name, f'{own_version}{log}exec {shlex.quote(shutil.which(name, path=elsewhere))} "$@"')

    def only(self, *names):
        for name in names:
            (self.folder / name).symlink_to(shutil.which(name))
        self._monkeypatch.setenv("PATH", str(self.folder))

    def renders(self):
        """The arguments of each render since the last call."""
        lines = self._log.read_text().splitlines() if self._log.exists() else []
        self._log.write_text("")
        return lines
