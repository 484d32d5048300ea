"""What reading a document leaves behind. Nodes are not kept: these records are small and can be pickled."""

from typing import Literal, NamedTuple

from reslint.kube.autoscaling import HorizontalAutoscaler, VerticalAutoscaler
from reslint.kube.limitrange import LimitRange
from reslint.kube.objects import ConfigMap, Meta, Namespace, PriorityClass, RuntimeClass
from reslint.kube.quantity import Quantity
from reslint.kube.quota import ResourceQuota
from reslint.kube.resources import Resources
from reslint.kube.workload import Workload
from reslint.span import Span

SupportingObject = (
    LimitRange
    | ResourceQuota
    | RuntimeClass
    | PriorityClass
    | Namespace
    | ConfigMap
    | HorizontalAutoscaler
    | VerticalAutoscaler
)

# How a file is read.
Mode = Literal[
    "plain",  # it is applied as it is
    "rendered",  # a renderer's output, where nothing is a patch or a template
    "patch",  # only its values are checked
    "values",  # the same, for a chart's values
    "context",  # only policies and the like
    "template",  # a chart's template, of which only blocks that are written out in full can be read
]

# Who reads a block, and so how sure its meaning is.
Reader = Literal[
    "pod",  # the API server, as part of a complete workload
    "policy",  # the API server: a LimitRange, a quota, an overhead
    "autoscaler",  # an autoscaler, as a target or a bound, of which only the unit can be judged
    "mesh",  # a mesh, from an annotation, if it injects its proxy
    "other",  # the API server, as a ratio, a divisor or a size, to which no rule of thumb applies
    "patch",  # a merge or an operator, for which null deletes or omits
    "values",  # a chart, which may add a unit to a bare number
    "guess",  # something unknown: the block only looks like resources
]


class Written(NamedTuple):
    """A quantity as it stands in the file."""

    field: str  # such as "requests.memory" or "default.cpu"
    resource: str
    text: str
    span: Span
    state: Literal["valid", "empty", "invalid", "placeholder", "too-large"]
    # Parsed, before the API server rounds it.
    quantity: Quantity | None = None
    # The text that reaches the server, where YAML reads the scalar as a number or a boolean.
    sent: str | None = None


class Block(NamedTuple):
    """Quantities that belong together, such as one container's."""

    reader: Reader
    quantities: tuple[Written, ...]
    container: str | None = None
    # For a block outside a complete workload, whose pod is never admitted.
    resources: Resources | None = None
    # Tells apart the blocks of one object that belong to no container.
    path: str = ""


class Flaw(NamedTuple):
    """Something that keeps a document, or a part of it, from being read as meant."""

    kind: Literal["syntax", "shape", "template", "unreadable", "duplicate", "misplaced"]
    span: Span
    # The cause; for a duplicate or a misplaced field, the key.
    text: str
    # The remedy; for a duplicate, what is lost; for a misplaced field, where it stands.
    detail: str = ""
    container: str | None = None
    # The right spelling of a misplaced field, if it is misspelt.
    spelling: str | None = None
    # The first of two duplicate keys.
    other: Span | None = None


# The flaws that leave a whole document, or a whole render, without a verdict.
UNREAD = ("unreadable", "template", "syntax")
# Those that may keep a workload out of a view.
LEFT_OUT = (*UNREAD, "shape")


class Manifest(NamedTuple):
    """One object of a file, or what is known of a document that could not be read."""

    meta: Meta
    workloads: tuple[Workload, ...] = ()
    supporting: SupportingObject | None = None
    blocks: tuple[Block, ...] = ()
    flaws: tuple[Flaw, ...] = ()
    # A workload that is a patch or a fragment, so only its values are checked.
    partial: bool = False

    @property
    def is_malformed(self) -> bool:
        """The API server cannot decode it."""
        return any(flaw.kind in ("syntax", "shape", "misplaced") for flaw in self.flaws) or any(
            written.state == "invalid" and block.reader != "mesh"
            for block in self.blocks
            for written in block.quantities
        )


def unreadable(span: Span, cause: str, remedy: str = "") -> Manifest:
    return Manifest(Meta("", "", span=span), flaws=(Flaw("unreadable", span, cause, remedy),))
