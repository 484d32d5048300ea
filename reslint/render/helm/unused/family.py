"""A chart with all its subcharts, the packaged ones too."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from reslint.render.helm.chart import Chart
from reslint.workspace.mounts import ARCHIVE_ENDINGS, inside_archive

_MOST_MEMBERS = 200
_DEEPEST = 6


class Member(NamedTuple):
    chart: Chart
    # The keys that its values lie under.
    prefix: tuple[str, ...]


def whole_family(chart: Chart) -> list[Member]:
    """Each chart comes before its subcharts."""
    return list(islice(_members(chart, ()), _MOST_MEMBERS))


def _members(chart: Chart, prefix: tuple[str, ...]) -> Iterator[Member]:
    yield Member(chart, prefix)
    if len(prefix) >= _DEEPEST:
        return
    archives = (
        Chart(chart.repository, inside_archive(path))
        for name, path in chart.files.items()
        if name.rpartition("/")[0] == "charts" and name.endswith(ARCHIVE_ENDINGS)
    )
    for subchart in (*chart.subcharts.values(), *archives):
        for alias in chart.aliases(subchart):
            yield from _members(subchart, (*prefix, alias))
