"""A packing problem: groups of alike pods, the nodes that can be started, and which pods keep away from which."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cache, cached_property
from itertools import combinations_with_replacement
from operator import le, sub
from typing import NamedTuple

from reslint.kube.constraints import HOSTNAME, NODE_NAME, ZONE
from reslint.kube.fit import Amounts, room_for
from reslint.kube.labels import Requirement
from reslint.kube.node_filters import label_of, label_sets, match_node
from reslint.kube.pod import Pod
from reslint.kube.pod_filters import Neighbour, ports_clash, repels
from reslint.kube.quantity import GIB
from reslint.kube.resources import is_extended
from reslint.settings import NodeSpec

# Amounts in the order of `Problem.resources`.
Vector = tuple[int, ...]


class PodGroup(NamedTuple):
    """So many pods that the scheduler cannot tell apart."""

    pod: Pod
    neighbour: Neighbour
    needs: Amounts
    # For a DaemonSet, the count on each node.
    pods: int
    per_node: bool = False


class NodeTemplate(NamedTuple):
    """An empty node of one pool, with one set of labels, after its DaemonSets have started."""

    number: int
    pool: NodeSpec
    label_set: Mapping[str, str]
    allocatable: Vector
    room: Vector
    # The numbers of the DaemonSets that run on it, and of those that should and find no room.
    daemon_sets: tuple[int, ...]
    crowded_out: tuple[int, ...]
    cost: float

    def label(self, key: str) -> str | None:
        return label_of(self.pool, self.label_set, key)

    @property
    def is_one_host(self) -> bool:
        """It stands for one real Node, which some pod asks for by name."""
        return bool(self.label_set.get(NODE_NAME))


class Problem:
    """Groups are known by their number: their position in `groups`."""

    def __init__(self, groups: Sequence[PodGroup], pools: Sequence[NodeSpec]) -> None:
        self.groups = groups
        self.resources = tuple(dict.fromkeys(resource for group in groups for resource in group.needs))
        self.needs = [tuple(group.needs.get(resource, 0) for resource in self.resources) for group in groups]
        self.index = LabelIndex(groups)
        # By topology key and group: the groups that may not share a domain with it.
        self.repelled = _repelled(groups, self.index, pools)
        keys = {key for group in groups for key in _label_keys(group.pod)}
        costs = relative_costs(pools)
        choices = [
            (pool, label_set, cost)
            for pool, cost in zip(pools, costs, strict=True)
            for label_set in _label_sets(pool, keys)
        ]
        self.templates = [self._template(number, *choice) for number, choice in enumerate(choices)]
        # By group: the templates whose empty node takes one of its pods.
        self.allowed: list[frozenset[int]] = []
        known: dict[object, frozenset[int]] = {}
        for number, group in enumerate(groups):
            key = self.needs[number], group.pod.constraints, group.pod.windows, group.per_node, self.rivals(number)
            if key not in known:
                known[key] = frozenset() if group.per_node else self._allowed(number)
            self.allowed.append(known[key])

    def rivals(self, number: int) -> frozenset[int]:
        """The groups that may not share a node with this one. It may be among them itself."""
        return self.repelled[HOSTNAME].get(number, frozenset())

    def with_one_a_node(self, numbers: Iterable[int]) -> "Problem":
        """The same problem, in which each of these groups may have only one pod on a node."""
        other = copy(self)
        stricter = {number: self.rivals(number) | {number} for number in numbers}
        other.repelled = self.repelled | {HOSTNAME: self.repelled[HOSTNAME] | stricter}
        return other

    def _template(self, number: int, pool: NodeSpec, label_set: Mapping[str, str], cost: float) -> NodeTemplate:
        room = allocatable = tuple(room_for(pool, self.resources).values())
        running: list[int] = []
        crowded_out = []
        # The smallest start first, so that the one which does not fit is the only one to blame.
        daemon_sets = [n for n, group in enumerate(self.groups) if group.per_node]
        for n in sorted(daemon_sets, key=lambda n: share_of(self.needs[n], allocatable)):
            if match_node(self.groups[n].pod, pool, label_set).passes:
                need = tuple(amount * self.groups[n].pods for amount in self.needs[n])
                if fits(need, room) and self.rivals(n).isdisjoint(running):
                    running.append(n)
                    room = less(room, need)
                else:
                    crowded_out.append(n)
        return NodeTemplate(number, pool, label_set, allocatable, room, tuple(running), tuple(crowded_out), cost)

    def _allowed(self, number: int) -> frozenset[int]:
        pod, need, rivals = self.groups[number].pod, self.needs[number], self.rivals(number)
        return frozenset(
            template.number
            for template in self.templates
            if fits(need, template.room)
            and rivals.isdisjoint(template.daemon_sets)
            and match_node(pod, template.pool, template.label_set).passes
            and all(template.label(constraint.topology_key) is not None for constraint in pod.constraints.spread)
        )


def fits(need: Vector, room: Vector) -> bool:
    return all(map(le, need, room))


def less(room: Vector, need: Vector) -> Vector:
    return tuple(map(sub, room, need))


def share_of(need: Vector, room: Vector) -> float:
    """The largest part of the room that any one resource takes."""
    return max((amount / max(whole, 1) for amount, whole in zip(need, room, strict=True)), default=0)


def relative_costs(pools: Sequence[NodeSpec]) -> list[float]:
    """The prices, if each pool has one. Otherwise the size, in which a core weighs as 8Gi and a GPU as 16 cores."""
    if all(pool.price for pool in pools):
        return [pool.price or 0 for pool in pools]

    def size(pool: NodeSpec) -> float:
        devices = sum(count for name, count in pool.resources.items() if is_extended(name) and "gpu" in name)
        return pool.cpu / 1000 + pool.memory / (8 * GIB) + 16 * devices

    return list(map(size, pools))


def _label_keys(pod: Pod) -> Iterator[str]:
    """The labels of a node that decide whether this pod may run on it."""
    constraints = pod.constraints
    terms = (constraints.node_selector, *(constraints.node_affinity or ()))
    yield from (requirement.key for term in terms for requirement in term)
    topology = (one.topology_key for some in (constraints.anti_affinity, constraints.spread) for one in some)
    yield from (key for key in topology if key != HOSTNAME)


def _label_sets(pool: NodeSpec, keys: set[str]) -> list[Mapping[str, str]]:
    """One for each kind of node that the pods can tell apart, and for each zone."""
    by_name = not keys.isdisjoint((HOSTNAME, NODE_NAME))
    distinct: dict[object, Mapping[str, str]] = {}
    for label_set in label_sets(pool):
        # A node that is yet to be started has a name that no pod asks for.
        unnamed = {key: "" if key in (HOSTNAME, NODE_NAME) else value for key, value in label_set.items()}
        for labels in (unnamed, label_set) if by_name else (unnamed,):
            distinct.setdefault(tuple(labels.get(key) for key in (ZONE, *keys)), labels)
    return list(distinct.values())


def _repelled(
    groups: Sequence[PodGroup], index: "LabelIndex", pools: Sequence[NodeSpec]
) -> dict[str, dict[int, frozenset[int]]]:
    pairs: dict[str, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))

    @cache
    def topologies(key: str) -> tuple[str, ...]:
        """Two pods on one node share its domain, unless the node lacks the label and so is in none."""
        is_lacked = any(label_of(pool, labels, key) is None for pool in pools for labels in label_sets(pool))
        return (key,) if is_lacked else (key, HOSTNAME)

    def separate(key: str, one: int, other: int) -> None:
        for topology in topologies(key):
            pairs[topology][one].add(other)
            pairs[topology][other].add(one)

    with_ports = [n for n, group in enumerate(groups) if group.pod.constraints.host_ports]
    for one, other in combinations_with_replacement(with_ports, 2):
        if ports_clash(groups[one].pod.constraints, groups[other].pod.constraints):
            separate(HOSTNAME, one, other)
    for one, group in enumerate(groups):
        for term in group.pod.constraints.anti_affinity:
            for other in index.candidates(term.selector.requirements):
                if repels(group.neighbour, term, groups[other].neighbour):
                    separate(term.topology_key, one, other)
    return {HOSTNAME: {}} | {key: {n: frozenset(some) for n, some in found.items()} for key, found in pairs.items()}


class LabelIndex:
    """Finds the groups that a selector may match, so that not every pair of groups is compared."""

    def __init__(self, groups: Sequence[PodGroup]) -> None:
        self._groups = groups

    @cached_property
    def _by_label(self) -> Mapping[tuple[str, str], list[int]]:
        found: dict[tuple[str, str], list[int]] = defaultdict(list)
        for number, group in enumerate(self._groups):
            for label in group.neighbour.labels.items():
                found[label].append(number)
        return found

    def candidates(self, requirements: Sequence[Requirement]) -> Sequence[int]:
        narrowed = (
            [number for value in requirement.values for number in self._by_label.get((requirement.key, value), ())]
            for requirement in requirements
            if requirement.operator == "In"
        )
        return min(narrowed, key=len, default=range(len(self._groups)))
