"""Helm's environment, and with --allow-remote, the dependencies that a chart lacks."""

import json
import os
import tempfile
import threading
from functools import lru_cache

from reslint.render.helm.chart import Chart
from reslint.render.process import run
from reslint.render.tools import Tool, ToolFailed, stage

_lock = threading.Lock()


def helm_environment(folder: str) -> dict[str, str]:
    """No plugins, no cluster, and nothing written outside the folder."""
    names = ("HELM_PLUGINS", "HELM_CACHE_HOME", "HELM_REPOSITORY_CACHE", "HELM_CONTENT_CACHE", "HELM_DATA_HOME")
    paths = {name: os.path.join(folder, "helm", name.lower()) for name in names}
    return paths | {"KUBECONFIG": os.devnull, "TMPDIR": folder, "HELM_DEBUG": "false"}


def downloaded(chart: Chart, helm: Tool) -> dict[str, bytes]:
    """The archives to add under `charts/`. Raises `ToolFailed` or `ChildError`."""
    with _lock:
        return _download(chart, helm)


@lru_cache(maxsize=32)
def _download(chart: Chart, helm: Tool) -> dict[str, bytes]:
    present = {subchart.metadata.text("name") for subchart in chart.subcharts.values()}
    missing = [
        item
        for item, dependency in zip(chart.declared, chart.dependencies, strict=True)
        if dependency.name not in present
        and not chart.has_archive(dependency.name)
        and not item.text("repository").startswith("file:")
    ]
    if not missing:
        return {}
    # A chart of only the missing dependencies, at the versions that the lock file pins.
    pinned = {item.text("name"): item.text("version") for item in chart.locked}
    wanted = [
        {"name": name, "version": pinned.get(name) or item.text("version"), "repository": item.text("repository")}
        for name, item in {item.text("name"): item for item in missing}.items()
    ]
    stand_in = {"apiVersion": "v2", "name": "dependencies", "version": "0.0.0", "dependencies": wanted}
    with tempfile.TemporaryDirectory(prefix="reslint-") as temporary:
        folder = os.path.realpath(temporary)
        stage(folder, {"chart/Chart.yaml": json.dumps(stand_in).encode()})
        finished = run([helm.program, "dependency", "update", "./chart"], folder, os.environ | helm_environment(folder))
        if finished.code:
            raise ToolFailed(finished.error)
        archives = {}
        for entry in os.scandir(os.path.join(folder, "chart", "charts")):
            with open(entry.path, "rb") as file:
                archives[f"charts/{entry.name}"] = file.read()
        return archives
