"""A chart may insist on a value that comes from a secret. If that is not here, the value is unknown."""

import re

from reslint.render.helm.chart import Chart
from reslint.render.helm.failures import failed_template
from reslint.render.tools import Job

UNKNOWN_SECRET = "__SECRET__"

_NIL_POINTER = re.compile(r"at <\$?\.Values\.([\w.]+)>:\s+nil pointer")
_VALUE = re.compile(r"\.Values\.([\w.]+)")
_SUBCHART = re.compile(r"/charts/([\w-]+)(?=/)")
_TEMPLATE = re.compile(r"[^\s(\"]+/templates/")


def insisted_values(printed: str, chart: Chart) -> list[str]:
    """The paths of the values for whose lack Helm has stopped."""
    paths = _NIL_POINTER.findall(printed)
    if not paths and "execution error" in printed and (place := failed_template(printed, chart)):
        template, number = place
        line = "".join(chart.repository.lines(template)[number - 1 : number])
        paths = _VALUE.findall(line) if "required" in line else []
    source = _TEMPLATE.search(printed)
    aliases = _SUBCHART.findall(source[0]) if source else []
    return [path if path.startswith("global.") else ".".join((*aliases, path)) for path in paths]


def with_unknown_values(job: Job, paths: list[str]) -> Job:
    def words(folder: str) -> list[str]:
        command, *rest = job.words(folder)
        return [command, *(f"--set-string={path}={UNKNOWN_SECRET}" for path in paths), *rest]

    return job._replace(words=words)
