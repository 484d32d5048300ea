"""`size` as JSON."""

from typing import TYPE_CHECKING

from reslint.engine.analysis import Analysis
from reslint.kube.resources import COMPUTE, SIDES
from reslint.model.admitted import AdmittedWorkload
from reslint.output.json_data import VERSION, dump, location, not_checked, quantities
from reslint.output.printout import Printout
from reslint.output.size.wording import is_thin, samples
from reslint.sizing.model import Problem
from reslint.sizing.recommend import Resize
from reslint.sizing.report import Sized, SizeReport, Total
from reslint.span import Span

if TYPE_CHECKING:
    from reslint.sizing.rewrite import Rewrite

Data = dict[str, object]


def render_json(analysis: Analysis, report: SizeReport, rewritten: "Rewrite | None", is_written: bool) -> Printout:
    places = analysis.locate((sized.admitted.meta.span for sized in report.workloads), exact=False)
    data: Data = {
        "version": VERSION,
        "policy": report.policy._asdict(),
        "workloads": [_workload(sized, places[sized.admitted.meta.span]) for sized in report.workloads],
        "totals": list(map(_total, report.totals)),
        "problems": [_problem(p) | {"object": p.admitted and _object(p.admitted)} for p in report.problems],
        "unmatched": [
            {
                "namespace": owner.namespace,
                "kind": "Pod" if owner.kind is None else owner.kind or None,
                "name": owner.name,
                "container": container,
                "reason": reason,
            }
            for owner, reason, container in report.unmatched
        ],
        "unmeasured": list(map(_object, report.unmeasured)),
        "not_checked": not_checked(analysis.unchecked()),
    }
    if rewritten:
        data["written"] = is_written
        data["changes"] = [{"path": change.path, "diff": change.diff(change.path)} for change in rewritten.changes]
        data["left"] = [
            _object(resize.admitted) | {"container": resize.container, "resource": resize.resource, "reason": reason}
            for resize, reason in rewritten.left.items()
        ]
    return dump(data)


def _object(admitted: AdmittedWorkload) -> Data:
    kind, namespace, name, _ = admitted.ref
    return {"kind": kind, "namespace": namespace, "name": name, "unit": admitted.unit.name}


def _workload(sized: Sized, span: Span) -> Data:
    admitted = sized.admitted
    return _object(admitted) | {
        "location": location(span),
        "pods": admitted.counts.steady,
        "qos": {"now": admitted.qos, "recommended": sized.after.qos},
        "containers": [
            _container(name, [resize for resize in sized.resizes if resize.container == name])
            for name in dict.fromkeys(resize.container for resize in sized.resizes)
        ],
        "skipped": [skipped._asdict() for skipped in sized.skipped],
        "effects": [effect._asdict() for effect in sized.effects],
        "problems": list(map(_problem, sized.problems)),
    }


def _container(name: str, resizes: list[Resize]) -> Data:
    measured = resizes[0].measured
    return {
        "name": name,
        "now": {side: {r.resource: str(now.quantity) for r in resizes if (now := r.now(side))} for side in SIDES},
        "used": {resize.resource: str(resize.used) for resize in resizes},
        "recommended": {
            side: {r.resource: str(r.wanted(side)) for r in resizes if r.wanted(side) is not None} for side in SIDES
        },
        "samples": {resize.resource: samples(resize) for resize in resizes},
        "evidence": {
            r.resource: "vpa" if r.resource in measured.estimated else "thin" if is_thin(r) else "samples"
            for r in resizes
        },
        "throttled": None if measured.mean_throttled is None else round(measured.mean_throttled, 4),
    }


def _problem(problem: Problem) -> Data:
    return {"rule": problem.rule, "message": problem.message, "container": problem.container, "blocks": problem.blocks}


def _total(total: Total) -> Data:
    return {
        "of": total.label or None,
        "pods": total.pods,
        "now": quantities(total.now),
        "recommended": quantities(total.recommended),
        "change": quantities({resource: total.recommended[resource] - total.now[resource] for resource in COMPUTE}),
    }
