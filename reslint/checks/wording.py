"""What several rules say about a workload, and where they point."""

from reslint.finding import Related
from reslint.kube.resources import FROM_LIMIT, MANIFEST, Value
from reslint.model.admitted import AdmittedWorkload
from reslint.phrases import field_name
from reslint.span import Span


def refuses(admitted: AdmittedWorkload) -> str:
    return "Kubernetes refuses the pod" if admitted.meta.kind == "Pod" else "Kubernetes refuses every pod"


def whose(admitted: AdmittedWorkload, container: str | None) -> str:
    """What goes before a field's name, where it is not that of a container in the manifest."""
    found = admitted.pod.container(container)
    return "pod-level " if found is None else f"the injected {found.name}'s " if found.injected_by else ""


def is_own(value: Value | None) -> bool:
    """Whether the number is written for this workload, and not in a policy that many share."""
    return value is not None and value.span is not None and not value.origin.startswith(("LimitRange/", "Runtime"))


def largest(admitted: AdmittedWorkload, field: str) -> Value | None:
    """The value that adds most to the pod's total of a field such as "limits.cpu"."""
    side, _, resource = field.partition(".")
    values = ((block.requests if side == "requests" else block.limits).get(resource) for block in admitted.pod.blocks())
    return max(filter(None, values), key=lambda value: value.quantity, default=None)


def place_of(admitted: AdmittedWorkload, container: str | None, *values: Value | None) -> Span:
    """The first of these values that the workload writes itself, or else the container's name."""
    for value in values:
        if value and value.span and is_own(value):
            return value.span
    found = admitted.pod.container(container)
    return found.span if found else admitted.pod.pod_level().span or admitted.meta.span


def source_of(field: str, value: Value | None, *, interchangeable: bool = False) -> tuple[Related, ...]:
    """Points at where a value comes from."""
    if value is None or value.span is None:
        return ()
    if value.origin.startswith("LimitRange/"):
        return (Related(f"the container sets no {field_name(field)}, so it gets this one", value.span),)
    if value.origin == FROM_LIMIT:
        return (Related(f"with no {field_name(field)} written, this limit is copied to it", value.span),)
    return (Related(f"the {field_name(field)}", value.span, interchangeable and value.origin == MANIFEST),)
