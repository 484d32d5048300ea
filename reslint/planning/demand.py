"""The pods that an environment's workloads want in each scenario."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from reslint.kube.fit import Amounts, all_needs_of, room_of
from reslint.kube.objects import Namespace
from reslint.kube.pod_filters import Neighbour
from reslint.model.admitted import AdmittedWorkload
from reslint.planning.problem import PodGroup
from reslint.settings import NodeSpec

# At rest; with every autoscaler at its maximum; and with the largest surge of a rollout on top of that.
Scenario = Literal["steady", "scaled", "rollout"]
SCENARIOS: tuple[Scenario, ...] = ("steady", "scaled", "rollout")
# Controllers add these to their pods, and selectors use them to mean "of this workload" or "of this revision".
_REVISION_LABELS = ("pod-template-hash", "controller-revision-hash", "rollouts-pod-template-hash")
_JOB_LABELS = ("job-name", "batch.kubernetes.io/job-name")


class Demand(NamedTuple):
    groups: list[PodGroup]
    # The workload of each group.
    owners: list[AdmittedWorkload]
    # The workload whose rollout is counted.
    surge: AdmittedWorkload | None = None


def demands(workloads: Sequence[AdmittedWorkload], pool: NodeSpec) -> dict[Scenario, Demand]:
    """Scenarios that want the same pods share one `Demand`. `pool` is the measure for which surge is largest."""
    owners = _in_largest_turns([admitted for admitted in workloads if admitted.creates_pods], room_of(pool))
    steady = scaled = rollout = Demand([_group(admitted, "old") for admitted in owners], owners)
    most = [
        group.pods if group.per_node else a.counts.autoscaled for group, a in zip(steady.groups, owners, strict=True)
    ]
    if most != [group.pods for group in steady.groups]:
        groups = [group._replace(pods=pods) for group, pods in zip(steady.groups, most, strict=True)]
        scaled = rollout = Demand(groups, owners)
    room = room_of(pool)

    def surge(pair: tuple[PodGroup, AdmittedWorkload]) -> float:
        group, admitted = pair
        pods = 0 if group.per_node else admitted.counts.peak - admitted.counts.autoscaled
        return pods and pods * _part_of(room, group.needs)

    largest = max(zip(scaled.groups, owners, strict=True), key=surge, default=None)
    if largest and surge(largest):
        counts = largest[1].counts
        extra = _group(largest[1], "new")._replace(pods=counts.peak - counts.autoscaled)
        rollout = Demand([*scaled.groups, extra], [*owners, largest[1]], largest[1])
    return {"steady": steady, "scaled": scaled, "rollout": rollout}


def _part_of(room: Amounts, needs: Amounts) -> float:
    return max(needs[resource] / max(room[resource], 1) for resource in room)


def _in_largest_turns(workloads: Sequence[AdmittedWorkload], room: Amounts) -> list[AdmittedWorkload]:
    """Of the workloads of one object that run in turn, as a JobSet's may, only those of the largest turn count."""
    sizes: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for admitted in workloads:
        for turn in admitted.workload.scale.turns:
            sizes[id(admitted.manifest)][turn] += admitted.counts.steady * _part_of(room, all_needs_of(admitted.pod))
    largest = {key: max(turns, key=turns.__getitem__) for key, turns in sizes.items()}
    return [a for a in workloads if not a.workload.scale.turns or largest[id(a.manifest)] in a.workload.scale.turns]


def _group(admitted: AdmittedWorkload, revision: str) -> PodGroup:
    pod, meta, scale = admitted.pod, admitted.meta, admitted.workload.scale
    labels = {} if meta.kind == "Pod" else dict.fromkeys(_REVISION_LABELS, f"{meta.name}-{revision}")
    if meta.kind == "Job":
        labels |= dict.fromkeys(_JOB_LABELS, meta.name)
    labels |= {key: text.value for key, text in pod.labels.items()}
    namespace = admitted.scope.first(Namespace)
    namespace_labels = {key: text.value for key, text in namespace.meta.labels.items()} if namespace else {}
    neighbour = Neighbour(admitted.namespace or "default", labels, pod.constraints, namespace_labels)
    pods = scale.replicas if scale.per_node else admitted.counts.steady
    return PodGroup(pod, neighbour, all_needs_of(pod), pods, scale.per_node)
