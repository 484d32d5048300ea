"""What a chart is told of its cluster. Without a cluster, Helm knows of no custom resource."""

import re
from typing import NamedTuple

from reslint.kube.versions import version_text
from reslint.render.helm.chart import Chart
from reslint.render.helm.failures import failed_template
from reslint.settings import KubernetesVersion

# By itself, Helm denies every kind to a chart that asks for one, which then falls back to a removed version.
_ALWAYS_SERVED = "autoscaling/v2/HorizontalPodAutoscaler"
_VERSION = re.compile(r"v?[0-9]+\.[0-9]+(\.[0-9]+)?([-+][\w.+-]+)?")
_API = re.compile(r"[\w./-]+")
# The group of a custom resource has a dot.
_ASKED = re.compile(r'\.APIVersions\.Has\s+"([\w-]+\.[\w.-]+/[\w/]+)"')
_LINES_OF_A_GUARD = 5


class Capabilities(NamedTuple):
    """As a release states them, in `kubeVersion` and `apiVersions`."""

    kube_version: str = ""
    api_versions: tuple[str, ...] = ()

    def flags(self, judged: KubernetesVersion) -> list[str]:
        version = self.kube_version if _VERSION.fullmatch(self.kube_version) else f"{version_text(judged)}.0"
        served = (_ALWAYS_SERVED, *filter(_API.fullmatch, self.api_versions))
        return [f"--kube-version={version}", *(f"--api-versions={api}" for api in served)]


def insisted_apis(printed: str, chart: Chart) -> list[str]:
    """The APIs for whose lack the chart has stopped. A cluster that it can be installed in must have them."""
    if "execution error" not in printed:
        return []
    if place := failed_template(printed, chart):
        template, number = place
        guard = chart.repository.lines(template)[max(number - _LINES_OF_A_GUARD, 0) : number]
        if asked := _ASKED.findall("\n".join(guard)):
            return asked
    # Helm names the line that includes a helper, and not the helper. The chart's message may name the group.
    texts = (data.decode(errors="replace") for name, data in chart.contents.items() if "templates/" in name)
    return [api for text in texts for api in _ASKED.findall(text) if api.partition("/")[0] in printed]
