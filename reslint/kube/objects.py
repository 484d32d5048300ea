"""Object identity, and the small objects that pods refer to."""

from collections.abc import Mapping
from typing import NamedTuple

from reslint.kube.constraints import UNCONSTRAINED, Constraints
from reslint.kube.resources import ResourceList
from reslint.span import Span, Text


class OwnerReference(NamedTuple):
    kind: str
    name: str


class Meta(NamedTuple):
    kind: str
    name: str
    namespace: str | None = None
    span: Span = Span("")  # of the name, or else of the kind
    labels: Mapping[str, Text] = {}
    annotations: Mapping[str, Text] = {}
    group: str = ""
    # The file that a renderer says the object came from.
    source: str | None = None
    # The object whose controller made this one. Only objects that were exported from a cluster have one.
    owner: OwnerReference | None = None

    @property
    def has_fixed_name(self) -> bool:
        """An object with only `generateName` gets a new name each time."""
        return self.name[-1:] not in ("", "-")


class Namespace(NamedTuple):
    meta: Meta


class RuntimeClass(NamedTuple):
    meta: Meta
    overhead: ResourceList = {}
    # Admission adds its node selector and its tolerations to the pod's.
    scheduling: Constraints = UNCONSTRAINED


class PriorityClass(NamedTuple):
    meta: Meta
    value: int = 0
    global_default: bool = False


class ConfigMap(NamedTuple):
    meta: Meta
    data: Mapping[str, Text] = {}
