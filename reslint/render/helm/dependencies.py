"""Helm's environment, and the dependencies that a chart lacks and a mirror or the store has."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from reslint.manifest.encoding import decode
from reslint.manifest.nodes import Mapping
from reslint.render.helm.chart import Chart, ChartShelf
from reslint.render.renderer import Workbench
from reslint.render.store.lookup import Found, Store

# A mirror's chart may itself lack dependencies, even ones that lead back to it.
_DEEPEST = 8
_MOST = 200


def helm_environment(folder: str) -> dict[str, str]:
    """No plugins, no cluster, and nothing written outside the folder."""
    names = ("HELM_PLUGINS", "HELM_CACHE_HOME", "HELM_REPOSITORY_CACHE", "HELM_CONTENT_CACHE", "HELM_DATA_HOME")
    paths = {name: os.path.join(folder, "helm", name.lower()) for name in names}
    return paths | {"KUBECONFIG": os.devnull, "TMPDIR": folder, "TMP": folder, "HELM_DEBUG": "false"}


class Supplied(NamedTuple):
    """A dependency from elsewhere. Like a packaged one, it is rendered, and no finding is traced into it."""

    # Where the chart that depends on it lies within the outermost chart: "", or a path that ends with a slash.
    place: str
    parent: Chart
    # Its entry in the parent's list of dependencies.
    entry: Mapping
    found: Found
    chart: Chart

    @property
    def own_place(self) -> str:
        name = re.sub(r"[^\w.-]", "-", f"{self.entry.text('name')}-{self.found.version}")
        return f"{self.place}charts/{name}/"


def supplied_dependencies(chart: Chart, bench: Workbench) -> list[Supplied]:
    """For a chart and all of its subcharts."""
    return list(islice(_supplied(chart, "", bench), _MOST))


def _supplied(chart: Chart, place: str, bench: Workbench) -> Iterator[Supplied]:
    if place.count("charts/") > _DEEPEST:
        return
    for name, subchart in chart.subcharts.items():
        yield from _supplied(subchart, f"{place}{name}/", bench)
    present = {subchart.metadata.text("name") for subchart in chart.subcharts.values()}
    for entry in chart.declared:
        name, url = entry.text("name"), entry.text("repository")
        if name in present or chart.has_archive(name) or not url or url.startswith("file:"):
            continue
        if found := bench.shared(Store).chart(url, name, _locked_version(chart, entry)):
            one = Supplied(place, chart, entry, found, bench.shared(ChartShelf).at(found.path))
            yield one
            yield from _supplied(one.chart, one.own_place, bench)


def _locked_version(chart: Chart, entry: Mapping) -> str:
    """The version in the lock file, unless the entry has moved on without it."""
    wanted = entry.text("version")
    locked = [item.text("version") for item in chart.locked if item.text("name") == entry.text("name")]
    if not locked or wanted in locked:
        return wanted
    from reslint.render.store.versions import satisfies

    return next((version for version in locked if satisfies(version, wanted)), wanted)


def with_supplied(contents: dict[str, bytes], supplied: list[Supplied]) -> dict[str, bytes]:
    """A chart's files by name, with those of these dependencies. Raises `RenderError`."""
    contents = dict(contents)
    for one in supplied:
        contents |= {one.own_place + name: data for name, data in one.chart.contents.items()}
    # Helm heeds an entry's alias and condition only for a subchart within its range, which a mirror may not be.
    for one in reversed(supplied):
        if one.found.assumes and (version := one.entry.scalar("version")):
            span = version.span
            name = one.place + os.path.basename(span.path)
            lines = decode(contents[name]).split("\n")
            line = lines[span.line - 1]
            lines[span.line - 1] = f'{line[: span.column - 1]}">=0.0.0-0"{line[span.end_column - 1 :]}'
            contents[name] = "\n".join(lines).encode()
    return contents
