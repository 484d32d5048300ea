"""What becomes of the pods of a lost node or zone. The other pods stay where they are, as they do in a cluster."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from reslint.kube.constraints import ZONE
from reslint.kube.node_filters import UNKNOWN
from reslint.planning.cluster import Cluster, PlannedNode
from reslint.planning.filling import Scales
from reslint.planning.packing import add_pods
from reslint.planning.problem import share_of

_MOST_TRIED = 50


class Loss(NamedTuple):
    """The worst of the losses that were tried."""

    # Pods that find no room on the nodes that are left.
    pending: int = 0
    # How many new nodes would give them room. None where the pools cannot.
    new_nodes: int | None = 0


def node_loss(cluster: Cluster) -> Loss:
    """Tries the nodes with the largest pods in each pool, until one leaves a pod without room."""
    problem = cluster.problem
    spare = {node.template.number for node in cluster.nodes if not node.pods}
    # An empty twin takes everything that a lost node held.
    at_risk = [node for node in cluster.nodes if node.pods and node.template.number not in spare]
    at_risk.sort(key=lambda node: -max(share_of(problem.needs[number], node.template.room) for number in node.pods))
    by_pool: dict[str, dict[object, PlannedNode]] = {}
    for node in at_risk:
        content = node.template.number, frozenset(node.pods.items())
        by_pool.setdefault(node.template.pool.name, {}).setdefault(content, node)
    losses = []
    for nodes in by_pool.values():
        tried = (_lose(cluster, [node], None) for node in islice(nodes.values(), _MOST_TRIED))
        losses.append(next((loss for loss in tried if loss.pending), Loss()))
    return _worst(losses)


def zone_loss(cluster: Cluster) -> Loss | None:
    """None where the zones are not known."""
    by_zone: dict[str | None, list[PlannedNode]] = {}
    for node in cluster.nodes:
        by_zone.setdefault(node.template.label(ZONE), []).append(node)
    if not by_zone or None in by_zone or UNKNOWN in by_zone:
        return None
    return _worst(_lose(cluster, nodes, zone) for zone, nodes in by_zone.items())


def _worst(losses: Iterable[Loss]) -> Loss:
    return max(losses, key=lambda loss: (loss.new_nodes is None, loss.new_nodes, loss.pending), default=Loss())


def _lose(cluster: Cluster, lost: Sequence[PlannedNode], zone: str | None) -> Loss:
    problem = cluster.problem
    homeless: Counter[int] = Counter()
    for node in lost:
        homeless.update(node.pods)
    gone = set(lost)
    rest = Cluster(problem, (node.copy() for node in cluster.nodes if node not in gone))
    scales, before = Scales(problem, homeless), len(rest.nodes)
    rest.closed = {template.number for template in problem.templates}
    add_pods(rest, homeless, scales)
    pending, rest.pending = +rest.pending, Counter()
    rest.closed = {template.number for template in problem.templates if zone and template.label(ZONE) == zone}
    add_pods(rest, pending, scales)
    return Loss(pending.total(), None if rest.pending.total() else len(rest.nodes) - before)
