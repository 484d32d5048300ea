"""Improving a packing: a few nodes at a time are filled anew, to gather their gaps on one node until it is empty."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence

from reslint.planning.cluster import Cluster, PlannedNode
from reslint.planning.filling import Queue, Scales
from reslint.planning.spreading import is_spread

# How many pods the search may try for one node.
_EFFORT = 200
_NODES_A_ROUND = 4
_MOST_ROUNDS = 600
# It gives up when so many rounds have not gathered this part of a node.
_PATIENCE, _PROGRESS = 25, 0.02


def tighten(cluster: Cluster, scales: Scales, enough: float) -> None:
    """Stops when the cluster has no more than `enough` nodes."""
    # The same input has to give the same plan.
    chance = random.Random(0)
    movable = {number for node in cluster.nodes for number in node.pods if not is_spread(cluster.problem, number)}

    def free(node: PlannedNode) -> float:
        return scales.size(node.left)

    gained = 0.0
    for turn in range(1, _MOST_ROUNDS + 1):
        candidates = [node for node in cluster.nodes if node.pods and movable.issuperset(node.pods)]
        if len(cluster.nodes) <= enough or not candidates:
            break
        emptiest = max(chance.sample(candidates, (len(candidates) + 1) // 2), key=free)
        others = [node for node in cluster.nodes if node is not emptiest]
        drawn = chance.choices(others, [free(node) + 0.01 for node in others], k=_NODES_A_ROUND)
        gained += _refill(cluster, [*dict.fromkeys(drawn), emptiest], movable, scales, chance)
        if not emptiest.pods:
            cluster.stop_empty_nodes()
        if turn % _PATIENCE == 0:
            if gained < _PROGRESS:
                break
            gained = 0
    cluster.stop_empty_nodes()


def _refill(
    cluster: Cluster, nodes: Sequence[PlannedNode], movable: set[int], scales: Scales, chance: random.Random
) -> float:
    """Fills the nodes anew, in their order, and returns how far that gathered their gaps. A loss is undone."""

    def gathered(some: Iterable[PlannedNode]) -> float:
        return sum(scales.size(node.left) ** 2 for node in some)

    before = [node.copy() for node in nodes]
    freed: Counter[int] = Counter()
    for node in nodes:
        for number in [number for number in node.pods if number in movable]:
            freed[number] += node.pods[number]
            cluster.bind(node, number, -node.pods[number])
    queue = Queue(cluster.problem, freed, scales)
    for node in nodes:
        fitting = [shape for shape in queue.shapes if shape.left and cluster.accepts(node, shape.number)]
        first = chance.choice(fitting[:3]) if fitting else None
        queue.take(cluster, node, queue.best_fill(node, _EFFORT, first).shapes)
    gain = gathered(nodes) - gathered(before)
    if any(shape.left for shape in queue.shapes) or gain < -1e-12:
        for node, was in zip(nodes, before, strict=True):
            node.left, node.pods = was.left, was.pods
        return 0
    return gain
