"""Why the API server, or an autoscaler's own controller, refuses an autoscaler."""

from typing import Literal, NamedTuple

from reslint.kube.versions import Feature
from reslint.settings import KubernetesVersion
from reslint.span import Span, Text

FaultReason = Literal[
    # One field against its declared shape. `expected` says what would do.
    "unknown-field",
    "wrong-type",
    "required",
    "unsupported-value",
    "too-low",
    "too-high",
    "bad-name",
    # Fields against each other.
    "above-other",
    "not-below-other",
    "one-required",
    "excludes-other",
    "duplicate",
    # A HorizontalPodAutoscaler.
    "removed-api",
    "no-target",
    "no-api-group",
    "zero-without-external-metric",
    "zero-needs-gate",
    # KEDA and the VerticalPodAutoscaler.
    "zero-with-resource-triggers",
    "metadata-type",
    "no-metric-type",
    "cached-metrics",
    "fallback-without-metric",
    "name-too-long",
    "too-fine",
]


class AutoscalerFault(NamedTuple):
    reason: FaultReason
    # The dotted path of the field, without list indexes, such as "spec.metrics.resource.target".
    field: str
    span: Span
    written: str = ""
    # The values, the bound or the type that would do.
    expected: tuple[str, ...] = ()
    # The field that this one is measured against, and its value.
    other_field: str = ""
    other: Text | None = None
    # It is a fault only in the versions that have the first, and lack the second.
    since: Feature | None = None
    until: Feature | None = None

    def holds_in(self, version: KubernetesVersion) -> bool:
        return (not self.since or self.since.is_in(version)) and not (self.until and self.until.is_in(version))

    @property
    def is_lasting(self) -> bool:
        """Whether every version refuses it. Otherwise the autoscaler may be at work from before an upgrade."""
        return not (self.since or self.until) and self.reason not in ("no-target", "metadata-type")
