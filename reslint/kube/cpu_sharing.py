"""How the kernel divides CPU time: by weight among busy siblings, level by level, leaving none unused."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

from reslint.kube.cgroup_tree import Group

Version = Literal["v1", "v2"]
VERSIONS: tuple[Version, Version] = ("v1", "v2")
Bound = Literal["limit", "threads", "weight"]

_NOTHING = Fraction(0)


class Allocation(NamedTuple):
    cores: Fraction
    # What keeps it from getting more.
    held_by: Bound


def _weight(group: Group, version: Version) -> int:
    return group.cgroup.shares if version == "v1" else group.cgroup.weight


def _limit(group: Group) -> Fraction | None:
    return None if group.cgroup.quota is None else Fraction(group.cgroup.quota, group.cgroup.period)


def busy_fractions(groups: Sequence[Group], version: Version, whole: Fraction = Fraction(1)) -> dict[str, Fraction]:
    """Each group's part of the machine when everything is busy and no limit binds, by path."""
    # A class with no pods has nothing to run.
    weights = [_weight(group, version) if group.children or group.kind != "qos" else 0 for group in groups]
    total = sum(weights) or 1
    found = {}
    for group, weight in zip(groups, weights, strict=True):
        found[group.path] = whole * weight / total
        found.update(busy_fractions(group.children, version, found[group.path]))
    return found


def allocate(
    groups: Sequence[Group], threads: Mapping[str, int], cores: Fraction, version: Version
) -> dict[str, Allocation]:
    """What each group gets, by path. `threads` are the busy ones of each container or slice; each can use one core."""
    demands: dict[str, Fraction] = {}
    found: dict[str, Allocation] = {}

    def demand(group: Group) -> Fraction:
        wanted = sum(map(demand, group.children), Fraction(threads.get(group.path, 0)))
        demands[group.path] = min(wanted, _limit(group) or wanted)
        return demands[group.path]

    def divide(siblings: Sequence[Group], supply: Fraction, under_limit: bool) -> None:
        weights = sum(_weight(group, version) for group in siblings)
        # Those who want least for their weight go first, so that what they leave passes to the rest.
        for group in sorted(siblings, key=lambda group: demands[group.path] / _weight(group, version)):
            weight = _weight(group, version)
            given = min(demands[group.path], supply * weight / weights)
            supply, weights = supply - given, weights - weight
            is_limited = under_limit or given == _limit(group)
            is_content = not group.children and given == threads.get(group.path, _NOTHING)
            found[group.path] = Allocation(given, "threads" if is_content else "limit" if is_limited else "weight")
            divide(group.children, given, is_limited)

    for group in groups:
        demand(group)
    divide(groups, cores, False)
    return found
