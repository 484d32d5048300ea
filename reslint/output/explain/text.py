"""`explain` for people: what each pod gets, and the arithmetic behind it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from rich.console import RenderableType
from rich.text import Text

from reslint.checks.autoscaling import metrics_of, short_title
from reslint.checks.requests import shortfall, title
from reslint.checks.runtimes import heaps
from reslint.engine.analysis import Analysis
from reslint.engine.trial import Trial
from reslint.kube.autoscaling import VerticalAutoscaler, request_base, threshold
from reslint.kube.cgroup import container_cgroup, pod_cgroup, throttling, unbounded
from reslint.kube.objects import RuntimeClass
from reslint.kube.oom import oom_score_adj
from reslint.kube.pod import Container, Pod
from reslint.kube.qos import obstacles
from reslint.kube.resources import COMPUTE, FROM_CONTAINERS, FROM_LIMIT, MANIFEST, SIDES, Resources, Side, Value
from reslint.kube.totals import aggregate
from reslint.model.admitted import AdmittedWorkload
from reslint.output.printout import Printout
from reslint.output.views import bar, indented, place, show, table, text, unit_label
from reslint.phrases import amount, counted, decimal, listing, noun, shown, size
from reslint.span import Span

Section = Iterator[RenderableType]
_ROLES = {"app": "", "init": " (init)", "sidecar": " (sidecar)"}


def render_text(analysis: Analysis, workloads: Sequence[AdmittedWorkload], threads: int, colour: bool) -> Printout:
    spans = analysis.locate(value.span for admitted in workloads for value in _values(admitted.pod))
    spans |= analysis.locate((admitted.meta.span for admitted in workloads), exact=False)
    places = {span: place(analysis.repository, real) for span, real in spans.items()}
    trial = Trial(analysis)
    parts = [part for admitted in workloads for part in (*_workload(admitted, places, threads, trial), "")]
    return show(parts[:-1] or [text("No workloads were found.")], colour)


def _values(pod: Pod) -> Iterator[Value]:
    for resources in pod.blocks():
        yield from (*resources.requests.values(), *resources.limits.values())


def _workload(admitted: AdmittedWorkload, places: Mapping[Span, str], threads: int, trial: Trial) -> Section:
    unit = unit_label(admitted)
    where = places[admitted.meta.span] + (f", in {unit}" if unit else "")
    yield Text.assemble(text(str(admitted.ref), "bold"), "  ", text(where, "dim"), overflow="fold")
    yield from map(indented, _caveats(admitted, trial))
    sections = [("Containers", _containers(admitted, places))]
    if not admitted.is_unknown:
        sections += [("Pod total", _totals(admitted)), (f"QoS class: {admitted.qos}", _qos(admitted))]
        if not admitted.pod.windows:
            sections += [("cgroups", _cgroups(admitted)), ("CPU limits in time", _periods(admitted, threads))]
    sections += [("Heaps", _heaps(admitted)), ("Scaling", _scaling(admitted))]
    for heading, section in sections:
        if parts := list(section):
            yield ""
            yield indented(text(heading, "bold"))
            yield from (indented(part, 4) for part in parts)


def _caveats(admitted: AdmittedWorkload, trial: Trial) -> Section:
    if admitted.manifest.is_malformed:
        yield text("Refused: Kubernetes cannot decode it; `reslint check` shows where.", "red")
    yield from (text(f"Refused: {finding.message}.", "red") for finding in trial.refusals(admitted))
    if any(refusal.reason == "negative" for refusal in admitted.refusals):
        yield text("Refused: a quantity is negative.", "red")
    if admitted.is_unknown:
        yield text("Some values are unknown, and so are its total, its class and its cgroups.", "yellow")
    yield from (text(f"This assumes that {assumption}.", "yellow") for assumption in admitted.assumptions)
    for name in admitted.scope.undecided:
        yield text(f"{name} has alternatives that differ, so none is applied here.", "yellow")
    if admitted.pod.runtime_class and not admitted.scope.first(RuntimeClass):
        yield text(f"RuntimeClass {admitted.pod.runtime_class} was not found: it may add overhead.", "yellow")
    if admitted.pod.windows:
        yield text("A Windows pod has no cgroups: only its limits reach the runtime.", "yellow")


def _origin(value: Value, places: Mapping[Span, str]) -> str:
    where = places[value.span] if value.span else ""
    if value.origin == MANIFEST:
        return where
    if value.origin in (FROM_LIMIT, FROM_CONTAINERS):
        return "copied from the limit" if value.origin == FROM_LIMIT else "the containers' total"
    return f"{value.origin}, {where}" if where else f"{value.origin}'s default (assumed)"


def _names(*lists: Iterable[str]) -> list[str]:
    return [*COMPUTE, *sorted({name for names in lists for name in names} - set(COMPUTE))]


def _containers(admitted: AdmittedWorkload, places: Mapping[Span, str]) -> Section:
    def rows(name: str, resources: Resources) -> Iterator[tuple[str, str, str, str]]:
        if not (resources.requests or resources.limits or resources.unknown):
            yield name, "nothing is set", "", ""
            return
        for resource in _names(resources.requests, resources.limits):
            for side in SIDES:
                field, value = f"{side}.{resource}", resources.side(side).get(resource)
                if value:
                    yield name, field, shown(resource, value), _origin(value, places)
                else:
                    yield name, field, "unknown" if field in resources.unknown else "none", ""
                name = ""

    pod = admitted.pod
    blocks = [("(pod level)", pod.resources)] if pod.resources else []
    blocks += ((c.name + (" (assumed)" if c.injected_by else _ROLES[c.role]), c.resources) for c in pod.containers)
    listed = table(("",) * 4, (row for name, resources in blocks for row in rows(name, resources)), right=[2])
    listed.columns[1].no_wrap = True
    yield listed


def _terms(containers: Iterable[Container], side: Side, resource: str) -> str:
    amounts = ((container.name, container.resources.amount(side, resource)) for container in containers)
    return " + ".join(f"{name} {amount(resource, quantity)}" for name, quantity in amounts if quantity)


def _arithmetic(pod: Pod, side: Side, resource: str) -> str:
    _, running, peak = aggregate(pod.containers, side, resource)
    if resource in pod.pod_level().side(side):
        terms = "set at pod level"
    elif peak:
        before = [c for c in pod.containers[: pod.containers.index(peak)] if c.role == "sidecar"]
        terms = f"init container {_terms([peak, *before], side, resource)}"
    else:
        terms = _terms(pod.running(), side, resource)
    if overhead := pod.overhead.get(resource):
        terms += f"{' + ' if terms else ''}overhead {shown(resource, overhead)}"
    if peak and resource not in pod.pod_level().side(side):
        terms += f"; once started, it runs with {amount(resource, running)}"
    return terms


def _totals(admitted: AdmittedWorkload) -> Section:
    rows, free = [], unbounded(admitted.pod)
    for resource in _names(admitted.requests, admitted.limits):
        for side, amounts in zip(SIDES, (admitted.requests, admitted.limits), strict=True):
            total = amounts.get(resource)
            how = _arithmetic(admitted.pod, side, resource) if total else ""
            if side == "limits" and resource in free:
                how = f"{how}; a quota counts this, but the pod is unbounded" if total else "unbounded"
            rows.append((f"{side}.{resource}", amount(resource, total) if total else "none", how))
    listed = table(("",) * 3, rows, right=[1])
    listed.columns[0].no_wrap = True
    yield listed


def _qos(admitted: AdmittedWorkload) -> Section:
    pod = admitted.pod
    if pod.resources is not None:
        yield text("The pod-level block alone decides the class.")
    if admitted.qos == "Guaranteed":
        yield text("CPU and memory have limits, and requests equal to them.")
    elif admitted.qos == "BestEffort":
        yield text("Any CPU or memory request or limit would make it Burstable.")
    else:
        yield text("Guaranteed takes limits, and requests equal to them. In the way:")
        yield from (indented(text(f"{title(found.container)} has {shortfall(found)}")) for found in obstacles(pod))


def _cgroups(admitted: AdmittedWorkload) -> Section:
    pod, options, node = admitted.pod, admitted.profile.cgroup, next(iter(admitted.nodes), None)
    cgroups = [("(pod)", pod_cgroup(pod, options))]
    cgroups += ((container.name, container_cgroup(pod, container, options)) for container in pod.containers)
    scores = [oom_score_adj(pod, container, node.memory if node else None) for container in pod.containers]
    shown_scores = ["", *("needs --node" if score is None else str(score) for score in scores)]
    v2 = [(name, *cgroup.v2().values(), score) for (name, cgroup), score in zip(cgroups, shown_scores, strict=True)]
    yield table(("v2", *cgroups[0][1].v2(), "oom_score_adj"), v2, right=range(1, 5))
    # The period is the same everywhere, and stands in cpu.max above.
    files = [file for file in cgroups[0][1].v1() if file != "cpu.cfs_period_us"]
    v1 = [(name, *(cgroup.v1()[file] for file in files)) for name, cgroup in cgroups]
    yield table(("v1", *files), v1, right=range(1, 4))


def _periods(admitted: AdmittedWorkload, threads: int) -> Section:
    for container in admitted.pod.running():
        cgroup = container_cgroup(admitted.pod, container, admitted.profile.cgroup)
        if cgroup.quota:
            running, frozen = throttling(cgroup.quota, cgroup.period, threads)
            quota, period = decimal(cgroup.quota, 1000), decimal(cgroup.period, 1000)
            busy = counted(threads, "busy thread")
            yield text(f"{container.name} may use {quota} ms of CPU time in every {period} ms. With {busy}:")
            outcome = (
                f"runs {decimal(running, 1000)} ms, frozen {decimal(frozen, 1000)} ms" if frozen else "never frozen"
            )
            yield Text.assemble(bar(running, cgroup.period, 32), " ", outcome)


def _heaps(admitted: AdmittedWorkload) -> Section:
    for container in admitted.pod.containers:
        for heap in heaps(admitted, container):
            yield text(f"{container.name}: {heap.runtime}, {heap.setting}")
            if heap.limit:
                share = (
                    f"{size(heap.bytes)} of the {size(heap.limit)} limit ({decimal(heap.bytes * 100, heap.limit, 1)}%)"
                )
                yield Text.assemble(bar(heap.bytes, heap.limit, 32), " ", share)
            else:
                yield text(f"{size(heap.bytes)}, with no memory limit")


def _scaling(admitted: AdmittedWorkload) -> Section:
    pod = admitted.pod
    for scaler, metric in metrics_of(admitted):
        usage, resource = threshold(pod, metric), metric.resource
        pods = f"{scaler.min_replicas} to {'?' if scaler.max_replicas is None else scaler.max_replicas} pods"
        if usage is None:
            yield text(f"{short_title(scaler)} ({pods}) cannot compute its {noun(resource)} target from these values.")
            continue
        share = ""
        if metric.utilization is not None:
            share = f": {metric.utilization}% of the {amount(resource, request_base(pod, metric))} requested"
        user = f"container {metric.container}" if metric.container else "a pod"
        condition = f"{user} averages over {amount(resource, usage)} of {noun(resource)}"
        yield text(f"{short_title(scaler)} ({pods}) scales up when {condition}{share}.")
    for vertical in admitted.scope.all(VerticalAutoscaler):
        replaced = [f"{listing(map(noun, r))} of {c.name}" for c in pod.running() if (r := vertical.controls(c.name))]
        effect = f"replaces the numbers written for {'; '.join(replaced)}" if replaced else "only recommends"
        yield text(f"{short_title(vertical)} ({vertical.update_mode}) {effect}.")
    for container in pod.running():
        if container.resize_policy:
            restarts = container.restarts_on_resize()
            effects = (f"{noun(r)} {'restarts it' if r in restarts else 'needs no restart'}" for r in COMPUTE)
            yield text(f"Resizing {container.name} in place: {listing(effects)}.")
