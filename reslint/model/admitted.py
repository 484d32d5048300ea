"""A workload in its namespace: what applies to it there, and the pod that results."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from reslint.finding import ObjectRef
from reslint.kube import quota
from reslint.kube.admission import admit
from reslint.kube.autoscaling import HorizontalAutoscaler
from reslint.kube.limitrange import LimitRange
from reslint.kube.measured import Measured
from reslint.kube.mesh import injected_proxy
from reslint.kube.objects import ConfigMap, Namespace, PriorityClass, RuntimeClass
from reslint.kube.qos import QoS, qos_class
from reslint.kube.quantity import Quantity
from reslint.kube.quota import ResourceQuota
from reslint.kube.totals import totals
from reslint.kube.workload import PodCounts, Workload, pod_counts
from reslint.manifest.records import Manifest
from reslint.model.scope import Scope
from reslint.model.units import Source, Unit
from reslint.settings import NodeSpec, Settings


class AdmittedWorkload:
    def __init__(
        self,
        workload: Workload,
        manifest: Manifest,
        source: Source,
        unit: Unit,
        scope: Scope,
        settings: Settings,
        *,
        inject: bool = True,
    ) -> None:
        self.workload = workload
        self.manifest = manifest
        self.source = source
        self.unit = unit
        self.scope = scope
        self.settings = settings
        self.meta = workload.meta
        # Set by the analysis: what each container was measured to use, and the DaemonSets beside it on a node.
        self.usage: Mapping[str, Measured] = {}
        self.daemon_sets: Sequence[AdmittedWorkload] = ()
        self.namespace = unit.namespace_of(source, workload.meta)
        self.proxy = injected_proxy(workload.pod, scope.first(Namespace)) if inject else None
        # `pod` has every default, and the proxy. `workload.pod` is as written.
        self.pod, self.refusals = admit(
            workload.pod,
            scope.all(LimitRange),
            scope.first(RuntimeClass),
            scope.first(PriorityClass),
            proxy=self.proxy,
            # Until 1.34 a StatefulSet's template went unchecked.
            in_template=workload.validates_template
            and (self.meta.kind != "StatefulSet" or settings.version >= (1, 34)),
            version=settings.version,
        )

    def but(
        self, *, workload: Workload | None = None, scope: Scope | None = None, inject: bool = True
    ) -> "AdmittedWorkload":
        """The same, with something changed."""
        changed, scope = workload or self.workload, self.scope if scope is None else scope
        other = AdmittedWorkload(changed, self.manifest, self.source, self.unit, scope, self.settings, inject=inject)
        other.usage, other.daemon_sets = self.usage, self.daemon_sets
        return other

    @property
    def ref(self) -> ObjectRef:
        return ObjectRef(self.meta.kind, self.namespace, self.meta.name)

    @cached_property
    def is_refused(self) -> bool:
        """The verdict on the pod, quota aside."""
        return bool(self.refusals) or self.manifest.is_malformed

    @cached_property
    def is_unknown(self) -> bool:
        """Some request or limit is a placeholder, or cannot be read."""
        return bool(self.pod.unknown_fields())

    @cached_property
    def qos(self) -> QoS:
        return qos_class(self.pod)

    @cached_property
    def requests(self) -> dict[str, Quantity]:
        return totals(self.pod, "requests")

    @cached_property
    def limits(self) -> dict[str, Quantity]:
        return totals(self.pod, "limits")

    @cached_property
    def charge(self) -> dict[str, Quantity]:
        return quota.charge(self.pod)

    @cached_property
    def quotas(self) -> list[ResourceQuota]:
        """Those whose scopes cover the pod."""
        return [found for found in self.scope.all(ResourceQuota) if quota.covers(found, self.pod)]

    @cached_property
    def creates_pods(self) -> bool:
        return not self.is_refused and not any(any(quota.unspecified(found, self.pod)) for found in self.quotas)

    @property
    def config_maps(self) -> Mapping[str, ConfigMap]:
        return {config_map.meta.name: config_map for config_map in self.scope.all(ConfigMap)}

    @cached_property
    def autoscaler(self) -> HorizontalAutoscaler | None:
        """The one that sets the count of pods. With several, the one that goes highest."""
        bounded = (found for found in self.scope.all(HorizontalAutoscaler) if found.max_replicas is not None)
        return max(bounded, key=lambda found: found.max_replicas or 0, default=None)

    @cached_property
    def counts(self) -> PodCounts:
        scaler = self.autoscaler
        bounds = (scaler.min_replicas, scaler.max_replicas or 0) if scaler else None
        return pod_counts(self.workload.scale, bounds, self.settings.node_count or 1)

    @property
    def nodes(self) -> list[NodeSpec]:
        """The nodes that it may run on: its environment's, or else all that were given."""
        return [node for node in self.settings.nodes if node.name == self.unit.node] or list(self.settings.nodes)

    @property
    def assumptions(self) -> list[str]:
        assumed = [match.assumption for match in self.scope.matches if match.assumption]
        return [*assumed, f"{self.proxy.injected_by} injects its proxy"] if self.proxy else assumed

    @cached_property
    def certain(self) -> "AdmittedWorkload":
        """The same workload with nothing assumed."""
        if not self.assumptions:
            return self
        return self.but(scope=self.scope.without(m for m in self.scope.matches if m.assumption), inject=False)

    def doubts(self) -> Iterator[tuple[str, "AdmittedWorkload"]]:
        """Each thing that is assumed, and the workload as it would be otherwise."""
        for match in self.scope.matches:
            if match.assumption:
                yield match.assumption, self.but(scope=self.scope.without([match]))
        if self.proxy:
            yield self.assumptions[-1], self.but(inject=False)
        limit_ranges = [match for match in self.scope.matches if isinstance(match.object, LimitRange)]
        for match in limit_ranges[1:]:
            reordered = self.scope._replace(matches=(match, *self.scope.without([match]).matches))
            first = limit_ranges[0].object.meta.name
            yield f"the defaults of LimitRange {first} are applied first", self.but(scope=reordered)

    def inputs(self) -> Iterator[str]:
        """The files that bear on it. Naming one of them selects the workload."""
        yield from self.source.inputs_of(self.manifest.meta)
        for match in self.scope.matches:
            if not isinstance(match.object, Namespace) or self.proxy:
                yield from match.source.inputs_of(match.object.meta)
