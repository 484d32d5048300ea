"""Why the API server refuses an object."""

from typing import Literal, NamedTuple

from reslint.kube.resources import Value
from reslint.span import Span

Reason = Literal[
    # Requests and limits, in a container or at pod level.
    "negative",
    "unknown-resource",
    "not-an-integer",
    "request-above-limit",
    "request-differs-from-limit",
    "limit-required",
    "not-a-page-multiple",
    "hugepages-alone",
    # Pod-level resources.
    "not-a-pod-level-resource",
    "pod-level-claims",
    "pod-level-on-windows",
    "below-containers",
    "above-pod-limit",
    # The rest of the pod.
    "ephemeral-resources",
    "restart-policy",
    "resize-duplicate",
    "resize-resource",
    "resize-policy",
    "resize-never",
    "resize-init",
    "field-ref-resource",
    "field-ref-divisor",
    "field-ref-container",
    "overhead-without-class",
    "overhead-differs",
    # A pod against a LimitRange.
    "below-min",
    "above-max",
    "above-ratio",
    # A LimitRange or a ResourceQuota itself.
    "limit-type",
    "duplicate-type",
    "default-for-pod",
    "storage-required",
    "out-of-order",
    "ratio-below-one",
    "ratio-above-range",
    "default-differs",
    "unknown-scope",
    "scope-too-new",
    "scope-operator",
    "scope-values",
    "scope-resource",
    "conflicting-scopes",
]


class Refusal(NamedTuple):
    reason: Reason
    # The field at fault, such as "requests.cpu".
    field: str = ""
    container: str | None = None
    value: Value | None = None
    # What the value is measured against, and that one's field.
    bound: Value | None = None
    bound_field: str = ""
    # The place, where no value marks it, and the text written there.
    span: Span | None = None
    text: str = ""
    # The LimitRange that sets the bound.
    policy: str = ""

    @property
    def side(self) -> str:
        return self.field.partition(".")[0]

    @property
    def resource(self) -> str:
        return self.field.partition(".")[2]
