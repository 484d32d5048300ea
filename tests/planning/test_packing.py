"""Packings against known optima. Each case is made by cutting full nodes into pods, so no fewer nodes will do."""

import itertools
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reslint.kube.constraints import UNCONSTRAINED
from reslint.kube.pod import Pod
from reslint.kube.pod_filters import Neighbour
from reslint.kube.quantity import MIB
from reslint.planning.bounds import lower_bounds
from reslint.planning.packing import pack
from reslint.planning.problem import PodGroup, Problem
from reslint.settings import NodeSpec

CPU, MEMORY = 8000, 32768
POOL = NodeSpec("pool", CPU, (MEMORY + 100) * MIB)


def group(cpu, mebibytes, pods=1):
    needs = {"cpu": cpu, "memory": mebibytes * MIB, "pods": 1}
    return PodGroup(Pod(()), Neighbour("shop", {}, UNCONSTRAINED), needs, pods)


def cut(chance, whole, pieces):
    edges = [0, *sorted(chance.sample(range(1, whole), pieces - 1)), whole]
    return [high - low for low, high in itertools.pairwise(edges)]


def few_pods(chance):
    pieces = chance.randint(2, 8)
    return zip(cut(chance, CPU, pieces), cut(chance, MEMORY, pieces), strict=True)


def many_pods(chance):
    pieces = chance.randint(10, 30)
    return zip(cut(chance, CPU, pieces), cut(chance, MEMORY, pieces), strict=True)


def triplets(chance):
    """Each pod takes between a quarter and a half of a node. Taking the largest first wastes a sixth of these."""
    first = chance.randint(3040, 3900)
    second = chance.randint(2010, (CPU - first) // 2)
    return [(cpu, 100) for cpu in (first, second, CPU - first - second)]


@pytest.mark.parametrize("fill_node", [few_pods, many_pods, triplets])
@pytest.mark.parametrize("most_alike", [1, 6])
@pytest.mark.parametrize("optimum", [1, 4, 12, 25, 39, 100])
def test_within_five_percent_or_one_node_of_the_optimum(fill_node, most_alike, optimum):
    chance, groups, left = random.Random(optimum), [], optimum
    while left:
        alike = min(left, chance.randint(1, most_alike))
        groups += [group(cpu, memory, alike) for cpu, memory in fill_node(chance)]
        left -= alike
    problem = Problem(groups, [POOL])
    cluster = pack(problem)
    assert optimum <= len(cluster.nodes) <= max(optimum + 1, optimum * 1.05)
    assert lower_bounds(problem, {number: one.pods for number, one in enumerate(groups)}) == {"pool": optimum}
    for number, one in enumerate(groups):
        assert sum(node.pods.get(number, 0) for node in cluster.nodes) == one.pods
    for node in cluster.nodes:
        assert sum(groups[number].needs["cpu"] * pods for number, pods in node.pods.items()) <= CPU
        assert sum(groups[number].needs["memory"] * pods for number, pods in node.pods.items()) <= MEMORY * MIB


def fewest_nodes(pods, nodes=()):
    """By trying every way."""
    if not pods:
        return len(nodes)
    (cpu, memory), *rest = pods
    ways = [(*nodes, (cpu, memory))]
    for index, (used_cpu, used_memory) in enumerate(nodes):
        if used_cpu + cpu <= CPU and used_memory + memory <= MEMORY:
            ways.append((*nodes[:index], (used_cpu + cpu, used_memory + memory), *nodes[index + 1 :]))
    return min(fewest_nodes(rest, way) for way in ways)


@given(st.lists(st.tuples(st.integers(0, 16), st.integers(0, 16)), min_size=1, max_size=7))
def test_the_bound_is_never_above_the_optimum(sixteenths):
    pods = [(CPU // 16 * cpu, MEMORY // 16 * memory) for cpu, memory in sixteenths]
    problem = Problem([group(*pod) for pod in pods], [POOL])
    optimum = fewest_nodes(pods)
    assert lower_bounds(problem, dict.fromkeys(range(len(pods)), 1))["pool"] <= optimum
    assert optimum <= len(pack(problem).nodes) <= optimum + 1


@pytest.mark.parametrize(("cpu", "pods", "nodes"), [(4001, 10, 10), (2667, 10, 5), (2001, 10, 4), (0, 221, 3)])
def test_the_bound_counts_what_cannot_share_a_node(cpu, pods, nodes):
    assert lower_bounds(Problem([group(cpu, 1, pods)], [POOL]), {0: pods}) == {"pool": nodes}
