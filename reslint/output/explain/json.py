"""`explain` as JSON."""

from collections.abc import Sequence

from reslint.checks.autoscaling import metrics_of
from reslint.checks.runtimes import heaps
from reslint.engine.analysis import Analysis
from reslint.kube.autoscaling import VerticalAutoscaler, threshold
from reslint.kube.cgroup import Cgroup, container_cgroup, pod_cgroup, throttling, unbounded
from reslint.kube.downward import read_field
from reslint.kube.node import allocatable
from reslint.kube.oom import oom_score_adj
from reslint.kube.pod import Container
from reslint.kube.resources import SIDES, Resources
from reslint.model.admitted import AdmittedWorkload
from reslint.output.json_data import VERSION, dump, location, not_checked, quantities
from reslint.output.printout import Printout


def render_json(analysis: Analysis, workloads: Sequence[AdmittedWorkload], threads: int) -> Printout:
    places = analysis.locate((admitted.meta.span for admitted in workloads), exact=False)
    listed = [
        {
            "kind": admitted.meta.kind,
            "namespace": admitted.namespace,
            "name": admitted.meta.name,
            "unit": admitted.unit.name,
            "location": location(places[admitted.meta.span]),
            **_pod(admitted, threads),
        }
        for admitted in workloads
    ]
    return dump({"version": VERSION, "workloads": listed, "not_checked": not_checked(analysis.unchecked())})


def _files(cgroup: Cgroup) -> dict[str, object]:
    return {"v1": cgroup.v1(), "v2": cgroup.v2()}


def _values(resources: Resources) -> dict[str, object]:
    sides = {side: resources.side(side) for side in SIDES}
    return {
        **{
            side: quantities({name: value.quantity for name, value in values.items()}) for side, values in sides.items()
        },
        "origins": {f"{side}.{name}": values[name].origin for side, values in sides.items() for name in sorted(values)},
        "unknown": sorted(resources.unknown),
    }


def _pod(admitted: AdmittedWorkload, threads: int) -> dict[str, object]:
    pod = admitted.pod
    return {
        "admitted": False if admitted.is_refused else None if admitted.is_unknown else True,
        "qos": None if admitted.is_unknown else admitted.qos,
        "requests": quantities(admitted.requests),
        "limits": quantities(admitted.limits),
        "unbounded": [resource for resource in unbounded(pod) if not pod.is_unknown(resource)],
        "pod_level": _values(pod.resources) if pod.resources else None,
        "overhead": quantities({name: value.quantity for name, value in pod.overhead.items()}),
        "pods": admitted.counts._asdict(),
        "assumes": admitted.assumptions,
        "undecided": list(map(str, admitted.scope.undecided)),
        "cgroup": _files(pod_cgroup(pod, admitted.profile.cgroup)),
        "containers": [_container(admitted, container, threads) for container in pod.containers],
        "autoscalers": [
            {
                "kind": scaler.meta.kind,
                "name": scaler.meta.name,
                "resource": metric.resource,
                "container": metric.container,
                "utilization": metric.utilization,
                "scales_above": None if (usage := threshold(pod, metric)) is None else str(usage.stored()),
            }
            for scaler, metric in metrics_of(admitted)
        ],
    }


def _container(admitted: AdmittedWorkload, container: Container, threads: int) -> dict[str, object]:
    pod, node = admitted.pod, next(iter(admitted.nodes), None)
    cgroup = container_cgroup(pod, container, admitted.profile.cgroup)
    period = throttling(cgroup.quota, cgroup.period, threads) if cgroup.quota else None
    room = allocatable(node).quantities() if node else {}
    read = {v.name: read_field(v.resource_field, pod, container, room) for v in container.env if v.resource_field}
    return {
        "name": container.name,
        "role": container.role,
        "assumed": container.injected_by is not None,
        **_values(container.resources),
        "oom_score_adj": oom_score_adj(pod, container, node.memory if node else None),
        "cgroup": _files(cgroup),
        "throttling": period and {"threads": threads, "running_us": period.running, "frozen_us": period.frozen},
        "downward": {name: None if number is None else str(number) for name, number in read.items()},
        "replaced_by_vpa": sorted(
            {r for v in admitted.scope.all(VerticalAutoscaler) for r in v.controls(container.name)}
        ),
        "heaps": [heap._asdict() for heap in heaps(admitted, container)],
        "resize_restarts": container.restarts_on_resize(),
    }
