"""Finding the places in one open file about which `explain` has something to say."""

from collections.abc import Iterator

from reslint.kube.resources import MANIFEST, SIDES
from reslint.reports.editor.findings import own_paths
from reslint.reports.editor.records import Mention, Outline
from reslint.reports.explain.build import explain_report
from reslint.reports.explain.records import ExplainedWorkload
from reslint.session import OpenFile

_BUSY_THREADS = 4


def outline_of(file: OpenFile) -> Outline:
    analysis = file.project.analysis
    report = explain_report(file.project, (), _BUSY_THREADS, trace_values=True)
    # An injected container has no name in any file.
    written = [[one for one in admitted.pod.containers if not one.injected_by] for admitted in analysis.workloads]
    places = analysis.locate((container.span for containers in written for container in containers), exact=False)
    mentions: list[Mention] = []
    for workload, containers in zip(report.workloads, written, strict=True):
        mentions.append(Mention(workload.span, workload))
        mentions += (Mention(places[container.span], workload, container.name) for container in containers)
        mentions += _quantities(workload)
    names = own_paths(file)
    return Outline(tuple(one for one in mentions if one.span.path in names), report.coverage.root, report.threads)


def _quantities(workload: ExplainedWorkload) -> Iterator[Mention]:
    blocks = [(None, workload.pod_level), *((one.name, one.resources) for one in workload.containers)]
    for container, block in blocks:
        for side in SIDES:
            for resource, value in block.side(side).items() if block else ():
                if value.span and not value.span.approximate:
                    yield Mention(value.span, workload, container, resource, value.origin != MANIFEST)
