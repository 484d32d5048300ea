"""`node` as JSON."""

from collections.abc import Sequence

from reslint.engine.analysis import Analysis
from reslint.kube.cgroup import unbounded
from reslint.kube.cgroup_tree import Group, walk
from reslint.kube.cpu_sharing import VERSIONS
from reslint.kube.eviction import WorkingSet
from reslint.kube.fit import PODS, Amounts
from reslint.kube.quantity import Quantity
from reslint.kube.resources import COMPUTE, CPU, MEMORY
from reslint.model.admitted import AdmittedWorkload
from reslint.model.daemon_sets import is_daemon_set, priority_of
from reslint.model.one_cluster import Choice
from reslint.output.json_data import VERSION, dump, location, not_checked, quantities
from reslint.output.printout import Printout
from reslint.reports.node.placement import Load, Placed, Placement

Data = dict[str, object]


def render_json(analysis: Analysis, choice: Choice, placement: Placement, loads: Sequence[Load]) -> Printout:
    node, room = placement.node, placement.allocatable
    workloads = (*(placed.admitted for placed in placement.pods), *placement.not_placed, *choice.other_workloads)
    places = analysis.locate((admitted.meta.span for admitted in workloads), exact=False)

    def located(admitted: AdmittedWorkload) -> Data:
        return {**_identity(admitted), "unit": admitted.unit.name, "location": location(places[admitted.meta.span])}

    left_out = {**placement.not_placed, **dict.fromkeys(choice.other_workloads, "alternative")}
    return dump(
        {
            "version": VERSION,
            "node": node.name,
            "capacity": _amounts({CPU: node.cpu, MEMORY: node.memory}),
            "reserved": _amounts({CPU: room.reserved_cpu, MEMORY: room.reserved_memory}),
            "eviction_threshold": _bytes(room.eviction_threshold),
            "allocatable": quantities(room.quantities()),
            "max_pods": room.pods,
            "units": list({unit.name: None for unit in choice.units}),
            "other_units": list({unit.name: None for unit in choice.other_units}),
            "fits": placement.fits,
            "requests": _amounts(placement.requested),
            "limits": _amounts(placement.limits),
            "overcommit": {r: round(placement.limits[r] / placement.room[r], 4) for r in COMPUTE},
            "pods_without_limit": {resource: placement.without_limit(resource) for resource in COMPUTE},
            "runs_out_first": placement.runs_out_first,
            "cgroups": [_cgroup(placement, group) for group in walk(placement.tree)],
            "pods": [{**located(placed.admitted), **_pod(placement, placed)} for placed in placement.pods],
            "not_placed": [{**located(admitted), "reason": reason} for admitted, reason in left_out.items()],
            "cpu_under_load": _loads(placement, loads),
            "exclusive_cores": [
                {**_identity(placed.admitted), "container": container.name, "cores": cores}
                for placed, container, cores in placement.exclusive()
            ],
            **_under_pressure(placement),
            "not_checked": not_checked(analysis.unchecked()),
        }
    )


def _bytes(number: int) -> str:
    return str(Quantity.of(number, "BinarySI"))


def _amounts(amounts: Amounts) -> dict[str, str]:
    shown = {CPU: str(Quantity.of_milli(amounts[CPU])), MEMORY: _bytes(amounts[MEMORY])}
    return {**shown, PODS: str(amounts[PODS])} if PODS in amounts else shown


def _identity(admitted: AdmittedWorkload) -> Data:
    return {"kind": admitted.meta.kind, "namespace": admitted.namespace, "name": admitted.meta.name}


def _cgroup(placement: Placement, group: Group) -> Data:
    return {
        "path": group.path,
        "level": group.kind,
        "shares": group.cgroup.shares,
        "weight": group.cgroup.weight,
        "fraction": {version: round(float(placement.fractions[version][group.path]), 4) for version in VERSIONS},
        "files": {"v1": group.cgroup.v1(), "v2": group.cgroup.v2()},
    }


def _pod(placement: Placement, placed: Placed) -> Data:
    admitted, copies = placed.admitted, placement.copies(placed)
    return {
        "qos": admitted.qos,
        "daemon_set": is_daemon_set(admitted),
        "priority": priority_of(admitted),
        "priority_class": admitted.pod.priority_class,
        "requests": quantities(admitted.requests),
        "limits": quantities(admitted.limits),
        "unbounded": unbounded(admitted.pod),
        "replicas": placed.wanted,
        "running": placed.running,
        "pending": placed.wanted - placed.running,
        "lacks": placed.lacks,
        "copies": copies.number if copies else None,
        "copies_limited_by": copies.limited_by if copies else None,
        "cgroups": placed.paths,
        "assumes": admitted.assumptions,
    }


def _loads(placement: Placement, loads: Sequence[Load]) -> list[Data]:
    allocations = placement.under(loads)
    return [
        {
            **(
                _identity(load.placed.admitted) if load.placed else {"kind": None, "namespace": None, "name": load.path}
            ),
            "container": load.container.name if load.container else None,
            "pods": load.placed.running if load.placed else None,
            "threads": load.threads,
            "cores": {version: round(float(allocations[version][load.path].cores), 4) for version in VERSIONS},
            "held_by": {version: allocations[version][load.path].held_by for version in VERSIONS},
        }
        for load in loads
    ]


def _used(used: WorkingSet) -> Data:
    return {"usage": _bytes(used.bytes), "basis": used.basis}


def _under_pressure(placement: Placement) -> Data:
    order = placement.eviction_order()
    return {
        "eviction_order": [
            {
                **_identity(placed.admitted),
                "pods": placed.running,
                "qos": placed.admitted.qos,
                "priority": priority_of(placed.admitted),
                "request": _bytes(standing.request),
                **_used(standing.used),
                "over_request": standing.excess > 0,
                "excess": _bytes(standing.excess),
            }
            for placed, standing in order
            if not standing.is_exempt
        ],
        "never_evicted": [_identity(placed.admitted) for placed, standing in order if standing.is_exempt],
        "oom_order": [
            {
                **_identity(placed.admitted),
                "container": container.name,
                **_used(badness.used),
                "oom_score_adj": badness.adjustment,
                "score": round(badness.score),
            }
            for placed, container, badness in placement.oom_order()
        ],
    }
