"""Choosing the waiting pods that fill one node best."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter, mul

from reslint.kube.fit import UNLIMITED
from reslint.planning.cluster import Cluster, PlannedNode
from reslint.planning.problem import NodeTemplate, Problem, Vector, fits, less

# While the room is this many times a pod's size, the pod is taken without a search.
_ROOMY = 3
# The search adds at most so many pods. Any more that fit are small, and are added afterwards.
_DEEPEST = 12
_FULL = 0.998


class Scales:
    """Gives amounts of several resources one size. A resource weighs more the more nodes it alone would fill."""

    def __init__(self, problem: Problem, wanted: Mapping[int, int]) -> None:
        self.per_node: list[float] = []
        pressures = []
        for position in range(len(problem.resources)):
            rooms = [room for template in problem.templates if 0 < (room := template.room[position]) < UNLIMITED // 2]
            self.per_node.append(sum(rooms) / len(rooms) if rooms else 0)
            demand = sum(problem.needs[number][position] * pods for number, pods in wanted.items())
            pressures.append(demand / self.per_node[-1] if rooms else 0)
        # How many nodes each resource alone would fill.
        self.pressures = pressures
        whole = sum(pressure**2 for pressure in pressures) or 1
        self._weights = [p**2 / whole / room if room else 0 for p, room in zip(pressures, self.per_node, strict=True)]

    def size(self, amounts: Vector) -> float:
        size: float = sum(map(mul, amounts, self._weights))
        return size


class Shape:
    """Waiting pods that are alike to the packing, whichever workloads they belong to."""

    __slots__ = ("groups", "left", "need", "number", "rank", "rivals", "size")

    def __init__(self, problem: Problem, number: int, scales: Scales) -> None:
        self.number = number
        self.need = problem.needs[number]
        self.size = scales.size(self.need)
        self.rank = -self.size
        self.rivals = problem.rivals(number)
        self.groups: list[list[int]] = []
        self.left = 0


class Queue:
    """The waiting pods, the largest first."""

    def __init__(self, problem: Problem, wanted: Mapping[int, int], scales: Scales) -> None:
        self._problem = problem
        self._scales = scales
        shapes: dict[object, Shape] = {}
        for number, pods in wanted.items():
            key = number if problem.rivals(number) else (problem.needs[number], problem.allowed[number])
            shape = shapes.get(key) or shapes.setdefault(key, Shape(problem, number, scales))
            shape.groups.append([number, pods])
            shape.left += pods
        self.shapes = sorted(shapes.values(), key=attrgetter("rank"))
        self._size_left = sum(shape.size * shape.left for shape in self.shapes)
        self._one_a_node = [shape for shape in self.shapes if shape.number in shape.rivals]
        self._by_template: dict[int, list[Shape]] = {}

    def _shapes_for(self, template: NodeTemplate) -> list[Shape]:
        if template.number not in self._by_template:
            allowed = self._problem.allowed
            self._by_template[template.number] = [
                shape for shape in self.shapes if shape.left and template.number in allowed[shape.number]
            ]
        return self._by_template[template.number]

    def best_fill(self, node: PlannedNode, effort: int, first: Shape | None = None) -> "Fill":
        """Takes nothing from the queue. `first` has to fit the node, and is sure to be chosen."""
        fill = Fill(node, self._scales)
        if first:
            fill.add(first)
        # Pods that need a node each must not be left for the end, where each would start a node of its own.
        nodes_left = self._size_left / (self._scales.size(node.template.room) or 1)
        for shape in self._one_a_node:
            is_urgent = shape.left >= nodes_left - 1
            if is_urgent and node.template.number in self._problem.allowed[shape.number] and fill.accepts(shape):
                fill.add(shape)
        fill.complete(self._shapes_for(node.template), effort)
        return fill

    def take(self, cluster: Cluster, node: PlannedNode, shapes: Sequence[Shape]) -> None:
        for shape, pods in Counter(shapes).items():
            for number, taken in self._remove(shape, pods):
                cluster.bind(node, number, taken)

    def give_up(self, cluster: Cluster, shape: Shape) -> None:
        cluster.pending.update(dict(self._remove(shape, shape.left)))

    def _remove(self, shape: Shape, pods: int) -> Iterator[tuple[int, int]]:
        shape.left -= pods
        self._size_left -= shape.size * pods
        if not shape.left:
            for shapes in (*self._by_template.values(), self._one_a_node):
                if shape in shapes:
                    shapes.remove(shape)
        while pods:
            group = shape.groups[-1]
            taken = min(pods, group[1])
            group[1] -= taken
            pods -= taken
            if not group[1]:
                shape.groups.pop()
            yield group[0], taken


class Fill:
    """A choice of pods for one node."""

    def __init__(self, node: PlannedNode, scales: Scales) -> None:
        self.shapes: list[Shape] = []
        self.size = 0.0
        self._room = node.left
        self._free = scales.size(node.left)
        self._scales = scales
        self._present = set(node.pods)
        self._taken: dict[Shape, int] = {}

    def accepts(self, shape: Shape) -> bool:
        return (
            fits(shape.need, self._room)
            and self._taken.get(shape, 0) < shape.left
            and shape.rivals.isdisjoint(self._present)
        )

    def add(self, shape: Shape) -> None:
        self.shapes.append(shape)
        self.size += shape.size
        self._room = less(self._room, shape.need)
        self._taken[shape] = self._taken.get(shape, 0) + 1
        if shape.rivals:
            self._present.add(shape.number)

    def _undo(self, room: Vector) -> None:
        shape = self.shapes.pop()
        self.size -= shape.size
        self._room = room
        self._taken[shape] -= 1
        if shape.rivals and not self._taken[shape]:
            self._present.discard(shape.number)

    def _from_largest(self, shapes: list[Shape], largest: float) -> int:
        return bisect_left(shapes, -largest - 1e-12, key=attrgetter("rank"))

    def complete(self, shapes: list[Shape], effort: int) -> None:
        """`effort` bounds how many pods the search may try."""
        while shape := self._balancing(shapes):
            self.add(shape)
        for shape in self._searched(shapes, effort):
            self.add(shape)
        start = self._from_largest(shapes, self._free - self.size)
        for shape in shapes[start : start + effort]:
            while self.accepts(shape):
                self.add(shape)

    def _balancing(self, shapes: list[Shape]) -> Shape | None:
        """While there is much room: of the largest pods, the one that needs the resources which have most left."""
        start = self._from_largest(shapes, self._free - self.size)
        largest = [shape for shape in shapes[start : start + 8] if self.accepts(shape)]
        if not largest or largest[0].size * _ROOMY > self._free - self.size:
            return None
        scales = self._scales
        parts = zip(self._room, scales.per_node, scales.pressures, strict=True)
        # Each resource's room, against what the waiting pods would take of it if they were evenly mixed.
        spare = [room / whole / pressure if pressure else 0 for room, whole, pressure in parts]
        weights = [
            one**2 / whole * pressure if pressure else 0
            for one, whole, pressure in zip(spare, scales.per_node, scales.pressures, strict=True)
        ]
        return max(largest, key=lambda shape: sum(map(mul, shape.need, weights)) / (shape.size or 1))

    def _searched(self, shapes: list[Shape], effort: int) -> list[Shape]:
        """The pods that fill the rest best, of the combinations that the effort allows it to try."""
        fixed = len(self.shapes)
        best: list[Shape] = []
        best_size = self.size

        def search(start: int) -> None:
            nonlocal best, best_size, effort
            if self.size > best_size:
                best, best_size = self.shapes[fixed:], self.size
            room = self._room
            for position in range(max(start, self._from_largest(shapes, self._free - self.size)), len(shapes)):
                effort -= 1
                if effort < 0 or best_size >= self._free * _FULL or len(self.shapes) - fixed >= _DEEPEST:
                    return
                if self.accepts(shapes[position]):
                    self.add(shapes[position])
                    search(position)
                    self._undo(room)

        search(0)
        return best
