"""Workloads put on one node, and what follows for its room, its cgroups, its CPU and its memory."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from reslint.kube.cgroup_tree import Group, cgroup_tree, pod_path
from reslint.kube.constraints import NODE_NAME
from reslint.kube.cpu_manager import exclusive_cores
from reslint.kube.cpu_sharing import VERSIONS, Allocation, Version, allocate, busy_fractions
from reslint.kube.downward import effective_limit
from reslint.kube.eviction import Badness, Standing, badness, standing
from reslint.kube.fit import PODS, UNLIMITED, Amounts, Copies, all_needs_of, copies, less, room_for, selects, tightest
from reslint.kube.node import allocatable
from reslint.kube.pod import Container
from reslint.kube.quantity import ZERO
from reslint.kube.resources import COMPUTE, CPU
from reslint.model.admitted import AdmittedWorkload
from reslint.reports.node.records import WhyNotPlaced
from reslint.settings import CgroupOptions, NodeSpec


class Placed(NamedTuple):
    """The pods of one workload."""

    admitted: AdmittedWorkload
    # The workload's name, with as much more as tells it apart.
    label: str
    wanted: int
    running: int
    # What the node lacks for the rest, which stay Pending.
    lacks: str | None

    @property
    def paths(self) -> list[str]:
        """The cgroups of its running pods."""
        path = pod_path(self.label.replace("/", "_"), self.admitted.pod)
        return [path] if self.running == 1 else [f"{path}#{number + 1}" for number in range(self.running)]


class Load(NamedTuple):
    """Busy threads: those of each pod's container, or those of one of systemd's slices."""

    path: str
    threads: int
    placed: Placed | None = None
    container: Container | None = None


class NodePlacement:
    """DaemonSets go first, then the higher priorities, then the order given. What finds no room stays Pending."""

    def __init__(self, node: NodeSpec, replicas: Mapping[AdmittedWorkload, int], options: CgroupOptions) -> None:
        self.node = node
        self.options = options
        self.allocatable = allocatable(node)
        reasons = {admitted: _reason_to_leave(admitted, node) for admitted, pods in replicas.items() if pods}
        self.not_placed = {admitted: reason for admitted, reason in reasons.items() if reason}
        queue = [admitted for admitted, reason in reasons.items() if not reason]
        queue.sort(key=_turn)
        others = sorted({resource for admitted in queue for resource in all_needs_of(admitted.pod)} - {*COMPUTE, PODS})
        # A disk whose size is not given is left out, and so is whatever else the node is only assumed to have.
        stated = room_for(node, (*COMPUTE, PODS, *others))
        self.room = {resource: room for resource, room in stated.items() if room < UNLIMITED}
        self.pods = list(_schedule(queue, replicas, self.room))
        self.running = [placed for placed in self.pods if placed.running]

    @cached_property
    def requested(self) -> Amounts:
        """With the pods that stay Pending."""
        return self.requests_of(lambda placed: placed.wanted)

    def requests_of(self, count: Callable[[Placed], int]) -> Amounts:
        """The sum, with this many pods of each workload."""
        needs = [(_needs(placed.admitted, self.room), count(placed)) for placed in self.pods]
        return {resource: sum(each[resource] * pods for each, pods in needs) for resource in self.room}

    def at_rest(self, placed: Placed) -> int:
        """How many pods the workload has, of those that this node could take."""
        admitted = placed.admitted
        return bound_to(self.node, admitted) or (1 if admitted.is_daemon_set else admitted.counts.steady)

    @property
    def runs_out_first(self) -> str | None:
        return tightest(self.requested, self.room)[1] if self.pods else None

    @cached_property
    def limits(self) -> Amounts:
        """The sum of the limits that are set."""
        sums = {r: sum((p.admitted.limits.get(r, ZERO) * p.wanted for p in self.pods), ZERO) for r in COMPUTE}
        return {resource: amount.milli if resource == CPU else amount.value for resource, amount in sums.items()}

    def without_limit(self, resource: str) -> int:
        """How many pods keep a container running that has no limit on it."""
        pods = ((placed.admitted.pod, placed.wanted) for placed in self.pods)
        return sum(count for pod, count in pods if not all(effective_limit(pod, c, resource) for c in pod.running()))

    @cached_property
    def _after_daemon_sets(self) -> Amounts:
        return less(self.room, self.requests_of(lambda placed: placed.running if placed.admitted.is_daemon_set else 0))

    def copies(self, placed: Placed) -> Copies | None:
        """How many of its pods the node would hold with only the DaemonSets beside them. None for a DaemonSet."""
        return (
            None
            if placed.admitted.is_daemon_set
            else copies(_needs(placed.admitted, self.room), self._after_daemon_sets)
        )

    @cached_property
    def tree(self) -> Sequence[Group]:
        return cgroup_tree(self.node, {path: p.admitted.pod for p in self.running for path in p.paths}, self.options)

    @cached_property
    def fractions(self) -> dict[Version, dict[str, Fraction]]:
        return {version: busy_fractions(self.tree, version) for version in VERSIONS}

    @property
    def every_thread(self) -> int:
        """Enough threads to keep the whole machine busy."""
        return -(-self.node.cpu // 1000)

    def containers(self) -> Iterator[tuple[Placed, Container]]:
        return ((placed, container) for placed in self.running for container in placed.admitted.pod.running())

    def load_of(self, placed: Placed, container: Container, threads: int) -> Load:
        return Load(f"{placed.paths[0]}/{container.name}", threads, placed, container)

    def under(self, loads: Sequence[Load]) -> dict[Version, dict[str, Allocation]]:
        threads = {load.path: load.threads for load in loads}
        for _, count, placed, container in loads:
            if placed and container:
                threads.update((f"{path}/{container.name}", count) for path in placed.paths)
        return {version: allocate(self.tree, threads, Fraction(self.node.cpu, 1000), version) for version in VERSIONS}

    def eviction_order(self) -> list[tuple[Placed, Standing]]:
        """Ends with the critical pods, which are never evicted. A priority that is not known counts as 0."""
        standings = [
            (p, standing(p.admitted.pod, p.admitted.priority or 0, p.admitted.usage, self.allocatable.memory))
            for p in self.running
        ]
        return sorted(standings, key=lambda pair: (pair[1].is_exempt, pair[1].eviction_key()))

    def oom_order(self) -> list[tuple[Placed, Container, Badness]]:
        scored = [
            (
                p,
                c,
                badness(
                    p.admitted.pod,
                    c,
                    p.admitted.usage,
                    self.allocatable.memory,
                    self.node.memory,
                    p.admitted.profile.version,
                ),
            )
            for p, c in self.containers()
        ]
        return sorted(scored, key=lambda entry: -entry[2].score)

    def exclusive(self) -> list[tuple[Placed, Container, int]]:
        """Under the static CPU manager. An init container has its cores only while it runs."""
        containers = ((placed, container) for placed in self.running for container in placed.admitted.pod.containers)
        return [(p, c, cores) for p, c in containers if (cores := exclusive_cores(p.admitted.pod, c))]


def _needs(admitted: AdmittedWorkload, room: Amounts) -> Amounts:
    needs = all_needs_of(admitted.pod)
    return {resource: needs.get(resource, 0) for resource in room}


def bound_to(node: NodeSpec, admitted: AdmittedWorkload) -> int | None:
    """How many of its pods name this node in `spec.nodeName`. None if they name none, or the node has no real name."""
    names = {labels[NODE_NAME] for labels in node.label_sets if NODE_NAME in labels}
    bound = admitted.bound_pods
    if bound is None or not (names or node.name in bound):
        return None
    return sum(bound.get(name, 0) for name in names or [node.name])


def _reason_to_leave(admitted: AdmittedWorkload, node: NodeSpec) -> WhyNotPlaced | None:
    if not admitted.creates_pods:
        return "refused"
    if admitted.is_unknown:
        return "unknown"
    if (bound := bound_to(node, admitted)) is not None:
        return None if bound else "other-node"
    return "node-selector" if selects(admitted.pod, node) is False else None


def _turn(admitted: AdmittedWorkload) -> tuple[bool, int]:
    return not admitted.is_daemon_set, -(admitted.priority or 0)


def _schedule(
    queue: Sequence[AdmittedWorkload], replicas: Mapping[AdmittedWorkload, int], left: Amounts
) -> Iterator[Placed]:
    labels = dict(zip(queue, _labels(queue), strict=True))
    for _, peers in groupby(queue, _turn):
        running = dict.fromkeys(peers, 0)
        lacks: dict[AdmittedWorkload, str] = {}
        # Among peers, each gets a first pod before any gets a second.
        for admitted, wanted in (*((a, 1) for a in running), *((a, replicas[a] - 1) for a in running)):
            needs = _needs(admitted, left)
            fitting, resource = copies(needs, left)
            if fitting < wanted:
                lacks.setdefault(admitted, resource)
            running[admitted] += min(wanted, fitting)
            left = less(left, needs, min(wanted, fitting))
        yield from (Placed(a, labels[a], replicas[a], pods, lacks.get(a)) for a, pods in running.items())


def _labels(workloads: Sequence[AdmittedWorkload]) -> list[str]:
    names = Counter(admitted.meta.name for admitted in workloads)
    kinds = Counter((admitted.meta.kind, admitted.meta.name) for admitted in workloads)
    seen: Counter[str] = Counter()
    labels = []
    for admitted in workloads:
        label = name = admitted.meta.name or "(unnamed)"
        if kinds[admitted.meta.kind, name] > 1 and admitted.namespace:
            label = f"{admitted.namespace}/{name}"
        elif names[name] > 1:
            label = f"{admitted.meta.kind}/{name}"
        seen[key := label.replace("/", "_")] += 1
        labels.append(label if seen[key] == 1 else f"{label}({seen[key]})")
    return labels
