"""`reslint node`."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

import click

from reslint import api
from reslint.commands.options import format_option, name_option, output_option, with_project
from reslint.commands.terminal import emit, notice, notices, wants_colour
from reslint.engine.analysis import Analysis
from reslint.kube.cgroup_tree import SLICES
from reslint.kube.fit import operating_system
from reslint.kube.pod import Container
from reslint.model.admitted import AdmittedWorkload
from reslint.model.daemon_sets import is_daemon_set
from reslint.model.one_cluster import Choice, choose
from reslint.model.units import Unit
from reslint.output.coverage import coverage_notices
from reslint.phrases import listing
from reslint.reports.common import coverage_of, has_name, with_names
from reslint.reports.node.placement import Load, Placed, Placement
from reslint.settings import NodeSpec, UsageError
from reslint.suggestions import nearest

SECTIONS = ("fit", "cgroups", "cpu", "memory")
_MOST_PODS, _MOST_THREADS = 1000, 100_000
_DEFAULT_CONTAINER = "kubectl.kubernetes.io/default-container"


@click.command(short_help="Show how pods share one node.")
@name_option
@click.option("--unit", "units", multiple=True, metavar="UNIT", help="Only this folder, overlay, chart or environment.")
@click.option("--node-name", metavar="NAME", help="Which node, where a file or the config gives several.")
@click.option("--replicas", multiple=True, metavar="NAME=N", help="Place N pods of this workload.  [default: 1]")
@click.option(
    "--busy",
    multiple=True,
    metavar="NAME[=THREADS]",
    help="Only this is busy: a workload, WORKLOAD:CONTAINER, system.slice or user.slice.  [default: every container]",
)
@click.option("--usage", multiple=True, type=click.Path(), help="Measured usage, for the order of eviction.")
@click.option("--show", multiple=True, type=click.Choice(SECTIONS), help="Only this part of the text.  [default: all]")
@format_option("text", "json")
@output_option
@with_project
def node(
    project: api.Project,
    names: tuple[str, ...],
    units: tuple[str, ...],
    node_name: str | None,
    replicas: tuple[str, ...],
    busy: tuple[str, ...],
    show: tuple[str, ...],
    format: str,
    output: str | None,
) -> None:
    """Place the workloads in PATHS on one node, and show whether they fit, their cgroups, who gets the CPU
    under load, and who goes first when memory runs short.
    """
    settings = project.settings
    if not settings.nodes:
        raise UsageError("this needs a node: give one such as --node cpu=4,memory=16Gi, or list nodes in the config")
    analysis = project.analysis
    notices(coverage_notices(coverage_of(project)))
    choice = _choice(analysis, names, units)
    chosen = _node(settings.nodes if node_name else choice.profile.pools or settings.nodes, node_name)
    placement = Placement(chosen, _replicas([*choice.workloads, *choice.daemon_sets], replicas), settings.cgroup)
    loads = _loads(placement, busy)
    if settings.usage and placement.running and not any(placed.admitted.usage for placed in placement.running):
        notice("the usage files say nothing about these pods")
    if format == "json":
        from reslint.output.node.json import render_json

        emit(render_json(analysis, choice, placement, loads), output)
    else:
        from reslint.output.node.text import render_text

        emit(render_text(analysis, choice, placement, loads, show or SECTIONS, wants_colour(output)), output)


def _choice(analysis: Analysis, names: Sequence[str], patterns: Sequence[str]) -> Choice:
    known = list(dict.fromkeys(admitted.unit for admitted in analysis.workloads))
    asked: list[Unit] = []
    for pattern in patterns:
        # A unit's name is a path from the repository's root, and the user may be elsewhere.
        spellings = (pattern, os.path.normpath(pattern), analysis.repository.relative(os.path.realpath(pattern)))
        matching = ([unit for unit in known if fnmatchcase(unit.name, spelling)] for spelling in spellings)
        if not (found := next(filter(None, matching), None)):
            hint = nearest(pattern, (unit.name for unit in known))
            hint = hint or (f"; there is {listing(f'`{unit.name}`' for unit in known[:8])}" if known else "")
            raise UsageError(f"--unit {pattern}: the paths hold no workloads in such a unit{hint}")
        asked += (unit for unit in found if unit not in asked)
    # A name has to be found in the units that are asked for.
    with_names([admitted for admitted in analysis.workloads if not asked or admitted.unit in asked], names)
    return choose(analysis.workloads, set(with_names(analysis.workloads, names)), asked)


def _node(nodes: Sequence[NodeSpec], name: str | None) -> NodeSpec:
    chosen = next((found for found in nodes if found.name == name), None)
    if name and chosen is None:
        raise UsageError(f"--node-name {name}: there is no such node{nearest(name, (found.name for found in nodes))}")
    if chosen is None:
        chosen = next((found for found in nodes if operating_system(found) == "linux"), nodes[0])
        if len(nodes) > 1:
            notice(f"showing {chosen.name}, of {len(nodes)} nodes; --node-name chooses another")
    if operating_system(chosen) != "linux":
        raise UsageError(f"node {chosen.name} does not run Linux, and so has no cgroups to show")
    return chosen


def _number(text: str, least: int, most: int, where: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text) or not least <= int(text) <= most:
        raise UsageError(f"{where}: after `=` there must be a whole number from {least} to {most}")
    return int(text)


def _replicas(workloads: Sequence[AdmittedWorkload], options: Sequence[str]) -> dict[AdmittedWorkload, int]:
    replicas = dict.fromkeys(workloads, 1)
    for option in options:
        name, _, number = option.partition("=")
        pods = _number(number, 0, _MOST_PODS, f"--replicas {option}")
        named = [admitted for admitted in with_names(workloads, [name]) if pods < 2 or not is_daemon_set(admitted)]
        if not named:
            raise UsageError(f"--replicas {option}: a DaemonSet has one pod on a node")
        replicas.update(dict.fromkeys(named, pods))
    return replicas


def _loads(placement: Placement, options: Sequence[str]) -> list[Load]:
    if not options:
        return [placement.load_of(*pair, placement.every_thread) for pair in placement.containers()]
    loads: dict[str, Load] = {}
    for option in options:
        where = f"--busy {option}"
        target, equals, number = option.partition("=")
        threads = _number(number, 1, _MOST_THREADS, where) if equals else placement.every_thread
        name, _, container = target.partition(":")
        if target in SLICES:
            loads[target] = Load(target, threads)
            continue
        with_names([*(placed.admitted for placed in placement.pods), *placement.not_placed], [name])
        named = [placed for placed in placement.running if has_name(placed.admitted, name)]
        if not named:
            raise UsageError(f"{where}: no pod of it runs on this node; without --busy, the output says why")
        busy = [placement.load_of(placed, c, threads) for placed in named for c in _containers(placed, container)]
        if not busy:
            known = (c.name for placed in named for c in placed.admitted.pod.running())
            raise UsageError(f"{where}: it keeps no container `{container}` running{nearest(container, known)}")
        loads.update((load.path, load) for load in busy)
    return list(loads.values())


def _containers(placed: Placed, pattern: str) -> list[Container]:
    """With none named, the one that `kubectl exec` would pick."""
    pod = placed.admitted.pod
    if pattern:
        return [container for container in pod.running() if fnmatchcase(container.name, pattern)]
    default = pod.annotations.get(_DEFAULT_CONTAINER)
    annotated = [container for container in pod.running() if default and container.name == default.value]
    return (annotated or [container for container in pod.containers if container.role == "app"])[:1]
