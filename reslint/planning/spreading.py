"""Placing the pods whose filters look beyond one node: topology spread, and anti-affinity by zone or the like.

These go first and one by one, as the scheduler would take them, so each passes its filters at its turn.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping

from reslint.kube.constraints import HOSTNAME, SpreadConstraint
from reslint.kube.node_filters import UNKNOWN, match_node
from reslint.kube.pod_filters import is_counted, most_in_domain
from reslint.planning.cluster import Cluster, PlannedNode
from reslint.planning.problem import NodeTemplate, Problem, share_of

# A group chooses among this many nodes, and looks at more only if none of them passes.
_NODES_AT_A_TIME = 48


def is_spread(problem: Problem, number: int) -> bool:
    is_repelled = any(number in groups for key, groups in problem.repelled.items() if key != HOSTNAME)
    return is_repelled or bool(problem.groups[number].pod.constraints.spread)


def counted_groups(problem: Problem, number: int, constraint: SpreadConstraint) -> set[int]:
    """The groups whose pods count towards the skew of this group's constraint."""
    owner = problem.groups[number].neighbour
    candidates = problem.index.candidates(constraint.selector.requirements) if constraint.selector else ()
    return {other for other in candidates if is_counted(owner, constraint, problem.groups[other].neighbour)}


class _Skew:
    """One spread constraint of one group, and the count of pods in each of its domains."""

    def __init__(self, problem: Problem, number: int, constraint: SpreadConstraint) -> None:
        self.constraint = constraint
        self.is_by_host = constraint.topology_key == HOSTNAME
        group = problem.groups[number]
        self._counted = counted_groups(problem, number, constraint)
        self.own = int(number in self._counted)
        self.counts: dict[Hashable, int] = {}
        self._labels: dict[int, str | None] = {}
        keys = [other.topology_key for other in group.pod.constraints.spread]
        for template in problem.templates:
            match = match_node(group.pod, template.pool, template.label_set)
            is_left_out = (match.unmet and constraint.honors_node_affinity) or (
                match.taint and constraint.honors_taints
            )
            if not is_left_out and None not in map(template.label, keys):
                self._labels[template.number] = template.label(constraint.topology_key)

    def domain(self, node: PlannedNode) -> Hashable:
        """None for a node that does not count. Where the zones are not known, none does."""
        label = self._labels.get(node.template.number)
        if label is None:
            return None
        return node if self.is_by_host else None if label == UNKNOWN else label

    def add_node(self, node: PlannedNode) -> None:
        if (domain := self.domain(node)) is not None:
            pods = sum(node.pods.get(n, n in node.template.daemon_sets) for n in self._counted)
            self.counts[domain] = self.counts.get(domain, 0) + pods

    def add_cluster(self, cluster: Cluster, homes: Mapping[int, Collection[PlannedNode]]) -> None:
        """`homes` holds the nodes of each group, so that a count by zone need not visit every node."""
        if self.is_by_host:
            for node in cluster.nodes:
                self.add_node(node)
            return
        for template, nodes in cluster.templates_in_use():
            if (domain := self.domain(PlannedNode(template))) is not None:
                daemon_sets = len(self._counted.intersection(template.daemon_sets))
                self.counts[domain] = self.counts.get(domain, 0) + daemon_sets * nodes
        for number in self._counted:
            for node in homes.get(number, ()):
                if (domain := self.domain(node)) is not None:
                    self.counts[domain] += node.pods[number]

    def allows(self, node: PlannedNode) -> bool:
        domain = self.domain(node)
        count = self.counts.get(domain, 0) + self.own
        if domain is None or count <= self.constraint.max_skew:
            return True
        return count <= most_in_domain(self.constraint, self.counts.values())


class Spreader:
    def __init__(self, cluster: Cluster, *, tightly: bool) -> None:
        """`tightly` prefers the fullest node that passes, and otherwise the emptiest is preferred."""
        self._cluster = cluster
        self._problem = cluster.problem
        self._tightly = tightly
        # The constraints under which some domain got more than maxSkew pods, with the domains that there were then.
        self._uneven: dict[_Skew, int] = {}
        # By topology key and value: the groups that have a pod there.
        self._present: dict[tuple[str, str | None], set[int]] = defaultdict(set)
        self._homes: dict[int, set[PlannedNode]] = defaultdict(set)
        # Where the next group begins to look, so that the groups take turns at all nodes of a large cluster.
        self._next_node = 0
        for node in cluster.nodes:
            for number in node.pods:
                self._note(node, number)

    def is_still_valid(self) -> bool:
        """A node that was started later can be a new, empty domain, beside which earlier pods would be too many."""
        nodes = self._cluster.nodes
        return all(len(set(map(skew.domain, nodes)) - {None}) == domains for skew, domains in self._uneven.items())

    def place(self, number: int, pods: int) -> None:
        cluster = self._cluster
        skews = [
            _Skew(self._problem, number, constraint)
            for constraint in self._problem.groups[number].pod.constraints.spread
        ]
        # Nodes of one template share all domains but the host, so only the best of each has to be tried.
        queues: dict[int, list[tuple[int, float, int]]] = defaultdict(list)

        def offer(position: int) -> None:
            node = cluster.nodes[position]
            if cluster.accepts(node, number):
                on_host = sum(skew.counts.get(node, 0) for skew in skews if skew.is_by_host)
                taken = share_of(self._problem.needs[number], node.left)
                heapq.heappush(queues[node.template.number], (on_host, -taken if self._tightly else taken, position))

        def passes(node: PlannedNode) -> bool:
            return not self._is_repelled(node.template, number) and all(skew.allows(node) for skew in skews)

        def passing_queues() -> list[list[tuple[int, float, int]]]:
            return [queue for queue in queues.values() if queue and passes(cluster.nodes[queue[0][2]])]

        for skew in skews:
            skew.add_cluster(cluster, self._homes)
        at_a_time = max(_NODES_AT_A_TIME, 2 * pods)
        start = self._next_node if len(cluster.nodes) > self._next_node else 0
        unseen = [*range(start, len(cluster.nodes)), *range(start)]
        self._next_node = start + at_a_time
        for placed in range(pods):
            while not (passing := passing_queues()) and unseen:
                for position in unseen[:at_a_time]:
                    offer(position)
                del unseen[:at_a_time]
            if not passing:
                templates = (
                    n for n in self._problem.allowed[number] if passes(PlannedNode(self._problem.templates[n]))
                )
                template = min(cluster.startable(templates), key=self._cost_of_room(number), default=None)
                if template is None:
                    cluster.pending[number] += pods - placed
                    return
                started = cluster.start(template)
                for skew in skews:
                    skew.add_node(started)
                offer(len(cluster.nodes) - 1)
                passing = [queues[template.number]]
            position = heapq.heappop(min(passing, key=lambda queue: queue[0]))[2]
            self._bind(cluster.nodes[position], number, skews)
            offer(position)

    def _cost_of_room(self, number: int) -> Callable[[NodeTemplate], float]:
        return lambda template: template.cost * share_of(self._problem.needs[number], template.room)

    def _bind(self, node: PlannedNode, number: int, skews: list[_Skew]) -> None:
        self._cluster.bind(node, number)
        self._note(node, number)
        for skew in skews:
            if (domain := skew.domain(node)) is not None:
                skew.counts[domain] += skew.own
                if skew.counts[domain] > skew.constraint.max_skew:
                    self._uneven.setdefault(skew, len(skew.counts))

    def _note(self, node: PlannedNode, number: int) -> None:
        self._homes[number].add(node)
        template = node.template
        for key, groups in self._problem.repelled.items():
            if key != HOSTNAME and number in groups and template.label(key) not in (None, UNKNOWN):
                self._present[key, template.label(key)].add(number)

    def _is_repelled(self, template: NodeTemplate, number: int) -> bool:
        return any(
            not groups[number].isdisjoint(self._present.get((key, template.label(key)), ()))
            for key, groups in self._problem.repelled.items()
            if number in groups
        )
