"""Putting the pods of one planned node through the model of `node`, for their cgroups."""

from collections.abc import Sequence

from reslint.kube.fit import operating_system
from reslint.model.admitted import AdmittedWorkload
from reslint.reports.node.placement import NodePlacement
from reslint.reports.page.records import NodeCgroups
from reslint.reports.plan.records import EnvironmentPlan
from reslint.settings import CgroupOptions, NodeSpec


def node_cgroups(
    plan: EnvironmentPlan, workloads: Sequence[AdmittedWorkload], pools: Sequence[NodeSpec], options: CgroupOptions
) -> NodeCgroups | None:
    """Of the Linux nodes at rest, the one on which the most workloads compete."""
    specs = {(spec.name, spec.instance_type): spec for spec in pools if operating_system(spec) == "linux"}
    nodes = [
        (specs[pool.name, node.instance_type], number, node)
        for pool in plan.scenarios["steady"].pools
        for number, node in enumerate(pool.nodes, 1)
        if (pool.name, node.instance_type) in specs
    ]
    if not nodes:
        return None
    spec, number, node = max(nodes, key=lambda candidate: len(candidate[2].pods))
    by_ref = {admitted.ref: admitted for admitted in workloads}
    placement = NodePlacement(spec, {by_ref[pods.workload]: pods.pods for pods in node.pods}, options)
    return NodeCgroups(
        pool=spec.name,
        number=number,
        cgroups=tuple(placement.tree),
        fractions=placement.fractions,
        pods={placed.paths[0]: (placed.label, placed.running) for placed in placement.running},
        cpu_period=options.period,
    )
