"""Exports of a cluster, in which a Deployment, its ReplicaSets and their Pods are all one workload."""

from collections import defaultdict
from collections.abc import Iterator

from reslint.kube.objects import Meta, OwnerReference
from reslint.kube.workload import Workload
from reslint.manifest.records import Manifest
from reslint.model.units import Unit

# The labels that hold the suffix by which a ReplicaSet's name differs from that of its owner, by the owner's kind.
_TEMPLATE_HASHES = {"Deployment": "pod-template-hash", "Rollout": "rollouts-pod-template-hash"}


def _possible_owners(meta: Meta) -> Iterator[OwnerReference]:
    """The owner, and then the owner's owner where it can be told: an export may leave out the ReplicaSets."""
    if meta.owner is None:
        return
    yield meta.owner
    for kind, label in _TEMPLATE_HASHES.items():
        if meta.owner.kind == "ReplicaSet" and label in meta.labels:
            yield OwnerReference(kind, meta.owner.name.removesuffix(f"-{meta.labels[label].value}"))


def owner_names(meta: Meta) -> list[str]:
    return [owner.name for owner in _possible_owners(meta)]


class Ownership:
    """Which objects of one unit stand for workloads of their own."""

    def __init__(self, unit: Unit) -> None:
        # Both are keyed by `id`, since manifests hold mappings and cannot be hashed.
        self._owned: set[int] = set()
        self._pods: dict[int, list[Workload]] = defaultdict(list)
        self._by_name: dict[tuple[str | None, OwnerReference], Manifest] = {}
        manifests = [manifest for _, manifest in unit.manifests() if manifest.workloads]
        dependents = [manifest for manifest in manifests if manifest.meta.owner]
        for manifest in manifests if dependents else ():
            meta = manifest.meta
            self._by_name.setdefault((meta.namespace, OwnerReference(meta.kind, meta.name)), manifest)
        for manifest in dependents:
            if (top := self._topmost_owner(manifest)) is not None:
                self._owned.add(id(manifest))
                if manifest.meta.kind == "Pod":
                    self._pods[id(top)] += (pod for pod in manifest.workloads if not pod.is_finished)

    def _topmost_owner(self, manifest: Manifest) -> Manifest | None:
        """None if no owner is in the unit, or if the owners own each other."""
        chain = [manifest]
        while True:
            meta = chain[-1].meta
            owners = (self._by_name.get((meta.namespace, owner)) for owner in _possible_owners(meta))
            if (owner := next(filter(None, owners), None)) is None:
                return chain[-1] if len(chain) > 1 else None
            if any(owner is earlier for earlier in chain):
                return None
            chain.append(owner)

    def counts(self, manifest: Manifest) -> bool:
        """False for an object that its owner stands for, and for one that has finished."""
        return id(manifest) not in self._owned and not any(workload.is_finished for workload in manifest.workloads)

    def live_pods(self, manifest: Manifest) -> tuple[Workload, ...]:
        """The Pods of the unit that this object controls, directly or not, and that have not finished."""
        return tuple(self._pods.get(id(manifest), ()))
