"""Packing pods onto as few nodes, or as cheap ones, as can be found."""

from collections.abc import Mapping, Sequence

from reslint.planning.bounds import lower_bounds
from reslint.planning.cluster import Cluster, PlannedNode
from reslint.planning.filling import Queue, Scales, Shape
from reslint.planning.problem import NodeTemplate, Problem, fits
from reslint.planning.spreading import Spreader, is_spread
from reslint.planning.tightening import tighten

# A workload with more pods is a slip, and planning them all would take long. The rest count as not placed.
MOST_PODS = 20_000
# How many pods the search may try for one node.
_EFFORT = 60
# A count this close to the lower bound is not worth more time.
_CLOSE_ENOUGH = 1.04


def pack(problem: Problem) -> Cluster:
    asked = {number: group.pods for number, group in enumerate(problem.groups) if group.pods and not group.per_node}
    wanted = {number: min(pods, MOST_PODS) for number, pods in asked.items()}
    bounds = lower_bounds(problem, wanted)
    scales = Scales(problem, wanted)
    enough = max(sum(bounds.values()) * _CLOSE_ENOUGH, 1)
    attempts = []
    for tightly in (False, True) if any(is_spread(problem, number) for number in wanted) else (False,):
        cluster = tighten(_first_packing(problem, wanted, bounds, scales, tightly), scales, enough)
        attempts.append(cluster)
        if not cluster.pending and len(cluster.nodes) <= enough:
            break
    best = min(attempts, key=lambda cluster: (cluster.pending.total(), cluster.cost))
    best.pending.update({number: pods - MOST_PODS for number, pods in asked.items() if pods > MOST_PODS})
    return best


def add_pods(cluster: Cluster, wanted: Mapping[int, int], scales: Scales, *, tightly: bool = False) -> bool:
    """Onto the cluster's nodes, and onto new ones where needed. False if those leave an earlier spread too uneven."""
    problem = cluster.problem
    spreader = Spreader(cluster, tightly=tightly)
    spread = {number for number in wanted if is_spread(problem, number)}
    for number in sorted(spread, key=lambda n: (len(problem.allowed[n]), -scales.size(problem.needs[n]), n)):
        spreader.place(number, wanted[number])
    queue = Queue(problem, {number: pods for number, pods in wanted.items() if number not in spread}, scales)
    # Pods with few pools to choose from go first, before others take their room.
    by_choice = sorted(queue.shapes, key=lambda shape: len(problem.allowed[shape.number]))
    waiting = by_choice[::-1]
    least = tuple(map(min, zip(*(shape.need for shape in waiting), strict=True)))
    for node in list(cluster.nodes):
        while waiting and not waiting[-1].left:
            waiting.pop()
        if waiting and fits(least, node.left):
            first = waiting[-1] if cluster.accepts(node, waiting[-1].number) else None
            queue.take(cluster, node, queue.best_fill(node, _EFFORT, first).shapes)
    for shape in by_choice:
        while shape.left:
            _start_node_for(shape, cluster, queue)
    return spreader.is_still_valid()


def _first_packing(
    problem: Problem, wanted: Mapping[int, int], bounds: Mapping[str, int], scales: Scales, tightly: bool
) -> Cluster:
    """A spread is judged against all nodes of the plan, so the packing starts over until it begins with them all."""
    has_spread = any(is_spread(problem, number) for number in wanted)
    cluster = Cluster(problem)
    for pool, bound in bounds.items():
        own = [template for template in problem.templates if template.pool.name == pool]
        _start_nodes(cluster, own, bound if has_spread and _is_uniform(own) else own[0].pool.min_count)
    while not add_pods(cluster, wanted, scales, tightly=tightly):
        cluster = Cluster(problem, (PlannedNode(node.template) for node in cluster.nodes))
    cluster.stop_empty_nodes()
    return cluster


def _is_uniform(templates: Sequence[NodeTemplate]) -> bool:
    return len({id(template.pool) for template in templates}) == 1


def _start_nodes(cluster: Cluster, templates: Sequence[NodeTemplate], count: int) -> None:
    numbers = [template.number for template in templates]
    for _ in range(count):
        if template := min(cluster.startable(numbers), key=lambda one: one.cost, default=None):
            cluster.start(template)


def _start_node_for(shape: Shape, cluster: Cluster, queue: Queue) -> None:
    """Starts the node that holds most for its cost. Where no pool may grow, the shape's pods go into any gap."""
    templates = cluster.startable(cluster.problem.allowed[shape.number])
    fills = [(queue.best_fill(PlannedNode(template), _EFFORT, shape), template) for template in templates]
    if fills:
        fill, template = max(fills, key=lambda pair: pair[0].size / pair[1].cost)
        queue.take(cluster, cluster.start(template), fill.shapes)
        return
    for node in cluster.nodes:
        while shape.left and cluster.accepts(node, shape.number):
            queue.take(cluster, node, [shape])
    queue.give_up(cluster, shape)
