"""Which workload each measured pod belongs to. Where that is in doubt, it belongs to none."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from reslint.kube.measured import Measured
from reslint.model.admitted import AdmittedWorkload
from reslint.usage.pod_names import LONGEST_NAME, is_cut_short, is_ending, stem
from reslint.usage.read import read_usage
from reslint.usage.series import METRICS, Metric, Owner, Series

_NO_WORKLOAD = "no workload has pods of this name"


class Unmatched(NamedTuple):
    owner: Owner
    reason: str
    # Set where the pod has a workload, and only this container has no place in it.
    container: str | None = None


def attach_usage(files: Sequence[str], workloads: Sequence[AdmittedWorkload]) -> list[str]:
    """Sets the `usage` of each workload, and returns the pods that matched nothing. Raises `UsageError`."""
    return [str(left.owner) for left in attach(read_files(files), workloads) if left.container is None]


def read_files(files: Sequence[str]) -> list[Series]:
    """A file that is named twice counts once. Raises `UsageError`."""
    return [series for path in {os.path.realpath(path): path for path in files}.values() for series in read_usage(path)]


def attach(found: Iterable[Series], workloads: Sequence[AdmittedWorkload]) -> list[Unmatched]:
    by_owner: dict[Owner, list[Series]] = defaultdict(list)
    for series in found:
        by_owner[series.owner].append(series)
    by_stem: dict[str, list[AdmittedWorkload]] = defaultdict(list)
    for admitted in workloads:
        by_stem[stem(admitted.meta.name)].append(admitted)
    reasons: dict[Owner, str] = {}
    owners: dict[AdmittedWorkload, list[Owner]] = defaultdict(list)
    for owner in by_owner:
        candidates, reasons[owner] = _candidates(owner, by_stem)
        for admitted in candidates:
            owners[admitted].append(owner)
    placed: dict[Owner, set[str | None]] = defaultdict(set)
    for admitted, own in owners.items():
        namespaces = sorted({owner.namespace for owner in own if owner.namespace})
        if len(namespaces) > 1:
            reason = f"{admitted.ref} names no namespace, and has pods in {', '.join(namespaces)}; give --namespace"
            reasons.update(dict.fromkeys(own, reason))
            continue
        by_container: dict[str, list[Series]] = defaultdict(list)
        for owner in own:
            reasons[owner] = _distribute(by_owner[owner], admitted, by_container, placed[owner])
        admitted.usage = {name: _measured(series) for name, series in by_container.items()}
    unmatched = []
    for owner, own_series in by_owner.items():
        if not placed[owner]:
            unmatched.append(Unmatched(owner, reasons[owner]))
            continue
        strangers = {series.container for series in own_series if series.container} - placed[owner]
        unmatched += (Unmatched(owner, "its workload has no such container", name) for name in strangers)
    return sorted(unmatched, key=lambda left: (str(left.owner), left.container or ""))


def _by_name(owner: Owner, by_stem: dict[str, list[AdmittedWorkload]]) -> Iterable[list[AdmittedWorkload]]:
    """The workloads that could have named it so, those with the longest name first."""
    name = owner.name.lower()
    if owner.kind is not None:
        yield [admitted for admitted in by_stem.get(name, ()) if owner.kind in ("", admitted.meta.kind)]
        return
    yield [admitted for admitted in by_stem.get(name, ()) if admitted.meta.kind == "Pod"]
    start = name[:253]
    while start := start.rpartition("-")[0]:
        ending = name[len(start) + 1 :]
        fitting = [a for a in by_stem.get(start, ()) if is_ending(a.meta.kind, a.meta.name, ending)]
        # A CronJob's count of minutes also passes for a hash.
        yield [admitted for admitted in fitting if admitted.meta.kind == "CronJob"] or fitting
    if len(name) == LONGEST_NAME:
        yield [a for same in by_stem.values() for a in same if is_cut_short(a.meta.kind, a.meta.name, name)]


def _candidates(owner: Owner, by_stem: dict[str, list[AdmittedWorkload]]) -> tuple[list[AdmittedWorkload], str]:
    """One workload with all its alternatives, or else why there is none."""
    reason = _NO_WORKLOAD if owner.kind is None else "no workload has this name"
    for named in filter(None, _by_name(owner, by_stem)):
        namespace = owner.namespace or named[0].settings.namespace
        found = [admitted for admitted in named if namespace and admitted.namespace == namespace]
        found = found or [admitted for admitted in named if not (admitted.namespace and owner.namespace)]
        if not found:
            reason = f"{named[0].ref} is in another namespace"
        elif len({admitted.namespace for admitted in found} - {None}) > 1:
            return [], "workloads in several namespaces have this name; export the namespace too, or give --namespace"
        elif len(names := sorted({f"{admitted.meta.kind} {admitted.meta.name}" for admitted in found})) > 1:
            return [], f"it could belong to {' or '.join(names)}"
        else:
            return found, ""
    return [], reason


def _distribute(
    own: Sequence[Series], admitted: AdmittedWorkload, by_container: dict[str, list[Series]], placed: set[str | None]
) -> str:
    """Hands one pod's series to the containers. Returns why none of them may have found one."""
    running = [container.name for container in admitted.pod.running()]
    itemised = {series.metric for series in own if series.container}
    for series in own:
        is_whole = series.container is None and len(running) == 1 and series.metric not in itemised
        name = running[0] if is_whole else series.container
        if name and admitted.pod.container(name):
            by_container[name].append(series)
            placed.add(series.container)
    if itemised:
        return f"{admitted.ref} has none of its containers"
    return f"{admitted.ref} has several containers; export each one's usage (--containers)"


def _measured(found: Sequence[Series]) -> Measured:
    values: dict[Metric, list[float]] = {}
    thin, estimated = set(), set()
    for metric in METRICS:
        own = [series for series in found if series.metric == metric]
        # An autoscaler's estimate stands in only for samples that are not there.
        own = [series for series in own if not series.estimated] or own
        values[metric] = [value for series in own for value in series.values]
        counts: Counter[Owner] = Counter()
        for series in own:
            counts[series.owner] += len(series.values)
        if own and own[0].estimated:
            estimated.add(metric)
        elif max(counts.values(), default=0) == 1:
            thin.add(metric)
    # Rounded first, since 0.07 cores is 70.00000000000001 millicores in floats.
    cpu, memory = (tuple(math.ceil(round(value, 6)) for value in values[metric]) for metric in METRICS[:2])
    return Measured(cpu, memory, tuple(values["throttled"]), frozenset(thin), frozenset(estimated))
