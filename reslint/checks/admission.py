"""Rules on what the API server refuses in a pod."""

from collections.abc import Iterator

from reslint.checks.quantities import finding_on, may_get_a_unit
from reslint.checks.wording import (
    field_name,
    is_own,
    listing,
    noun,
    place_of,
    quoted,
    refuses,
    shown,
    source_of,
)
from reslint.finding import Finding, Fix, Related
from reslint.kube import downward
from reslint.kube.refusal import Refusal
from reslint.kube.resources import FROM_CONTAINERS, HUGEPAGES, Value
from reslint.kube.validation import validate_resources
from reslint.manifest.misplaced import intended_resource
from reslint.manifest.records import Manifest
from reslint.sources.applied import Applied

# The refusals that other rules own.
_OWNED = ("negative", "request-above-limit", "below-min", "above-max", "above-ratio")


def _pair(resource: str) -> tuple[str, str]:
    return f"requests.{resource}", f"limits.{resource}"


def _above(resource: str, request: Value, limit: Value) -> tuple[str, str]:
    """The problem and the advice."""
    asked, allowed = shown(resource, request), shown(resource, limit)
    if request.quantity.format != limit.quantity.format and asked[-1] in "iMG" and allowed[-1] in "iMG":
        asked, allowed = (
            f"{asked} ({request.quantity.value:,} bytes)",
            f"{allowed} ({limit.quantity.value:,})",
        )
    problem = f"{noun(resource)} request {asked} is above the limit of {allowed}"
    return problem, f"set limits.{resource} to {shown(resource, request)} or more, or lower the request"


def request_exceeds_limit(applied: Applied) -> Iterator[Finding]:
    for refusal in applied.refusals:
        request, limit, resource = refusal.value, refusal.bound, refusal.resource
        if refusal.reason != "request-above-limit" or not request or not limit:
            continue
        problem, advice = _above(resource, request, limit)
        fields = _pair(resource)
        if request.origin == FROM_CONTAINERS:
            problem += " (with none written, it is the containers' total)"
        if not limit.quantity:
            advice = "remove the limit: zero or an empty value is not the same as none"
        elif not is_own(request):
            advice = f"set requests.{resource} to {shown(resource, limit)} or less, or raise the limit"
        yield Finding(
            f"{'' if refusal.container is not None else 'pod-level '}{problem}, so {refuses(applied)}",
            span := place_of(applied, refusal.container, request, limit),
            advice,
            refusal.container,
            fields,
            tuple(
                related
                for field, value in zip(fields, (request, limit), strict=True)
                for related in source_of(field, value, interchangeable=True)
                if related.span != span
            ),
            label=f"the {field_name(fields[0])}",
        )


def request_exceeds_limit_in_fragment(manifest: Manifest) -> Iterator[Finding]:
    for block in manifest.blocks:
        for refusal in validate_resources(block.resources, "") if block.resources else ():
            if refusal.reason != "request-above-limit" or not refusal.value or not refusal.bound:
                continue
            by_field = {written.field: written for written in block.quantities}
            request, limit = (by_field[field] for field in _pair(refusal.resource))
            is_unsure = refusal.resource != "cpu" and may_get_a_unit(block, request) != may_get_a_unit(block, limit)
            if not is_unsure and (refusal.bound.quantity or block.reader == "patch"):
                problem, advice = _above(refusal.resource, refusal.value, refusal.bound)
                finding = finding_on(block, request, f"{problem}, so Kubernetes refuses every pod made from it", advice)
                fields = (*finding.fields, *finding_on(block, limit, "", "").fields)
                yield finding._replace(fields=fields, related=source_of(limit.field, refusal.bound))


def invalid_resources(applied: Applied) -> Iterator[Finding]:
    for refusal in applied.refusals:
        value = refusal.value
        # A negative number that the workload writes itself is an invalid quantity.
        if refusal.reason in _OWNED and (refusal.reason != "negative" or is_own(value)):
            continue
        problem, advice = _describe(refusal)
        span = refusal.span or place_of(applied, refusal.container, value, refusal.bound)
        related = source_of(refusal.field, value) if value and value.span != span else ()
        if refusal.bound and refusal.bound.span and refusal.bound.span != span:
            related += (Related("measured against this", refusal.bound.span, is_own(refusal.bound)),)
        fix = None
        if refusal.reason in ("unknown-resource", "not-a-pod-level-resource") and value and value.key:
            span = value.key
            if meant := intended_resource(refusal.resource):
                fix = Fix(refusal.resource, meant, safe=refusal.resource.lower() == meant)
        message = f"{problem}, so {refuses(applied)}"
        yield Finding(message, span, advice, refusal.container, (refusal.field,), related, "the value refused", fix=fix)


def _describe(refusal: Refusal) -> tuple[str, str]:
    """The problem and the advice."""
    resource, name, text = refusal.resource, field_name(refusal.field), quoted(refusal.text)
    value = shown(resource, refusal.value) if refusal.value else ""
    bound = shown(resource, refusal.bound) if refusal.bound else ""
    match refusal.reason:
        case "unknown-resource":
            meant = intended_resource(resource)
            names = "use cpu, memory, ephemeral-storage, hugepages-SIZE, or a name with a domain such as nvidia.com/gpu"
            return (
                f"{quoted(resource)} is not a resource that a container can have",
                f"write `{meant}`" if meant else names,
            )
        case "negative":
            return f"{name} {value} is negative", "write a positive amount"
        case "not-an-integer":
            return f"{name} {value} is not a whole number", "an extended resource comes in whole units"
        case "request-differs-from-limit":
            problem = f"{name} {value} differs from its limit of {bound}, and it cannot be overcommitted"
            return problem, "make them equal, or write only the limit"
        case "limit-required":
            return f"{name} has no limit, and it cannot be overcommitted", f"set limits.{resource} to {value}"
        case "not-a-page-multiple":
            page = resource.removeprefix(HUGEPAGES)
            return f"{name} {value} is not a whole number of {page} pages", f"write a multiple of {page}"
        case "hugepages-alone":
            return "hugepages are set with neither CPU nor memory", "add a CPU or memory request"
        case "not-a-pod-level-resource":
            return f"{quoted(resource)} cannot be set at pod level", "move it to a container"
        case "pod-level-claims":
            return "`claims` cannot be set at pod level", "move it to a container"
        case "pod-level-on-windows":
            return "a Windows pod cannot have pod-level resources", "set resources on each container"
        case "below-containers":
            problem = f"pod-level {name} {value} is less than the containers' total of {bound}"
            return problem, f"set it to {bound} or more, or lower the containers' values"
        case "above-pod-limit":
            return (
                f"{name} {value} is above the pod-level limit of {bound}",
                "lower it, or raise the pod's limit",
            )
        case "ephemeral-resources":
            return "an ephemeral container cannot have resources", "remove them"
        case "restart-policy":
            return (
                f"an init container's restartPolicy cannot be {text}",
                "write `Always` for a sidecar, or leave it out",
            )
        case "resize-duplicate":
            return f"`resizePolicy` lists {text} twice", "keep one entry"
        case "resize-resource":
            return f"`resizePolicy` cannot name {text}", "write `cpu` or `memory`"
        case "resize-policy":
            return f"{text} is not a resize policy", "write `NotRequired` or `RestartContainer`"
        case "resize-never":
            return "`RestartContainer` contradicts the pod's `restartPolicy: Never`", "write `NotRequired`"
        case "field-ref-resource":
            return (
                f"`resourceFieldRef` cannot read {text}",
                "name a field such as `limits.memory` or `requests.cpu`",
            )
        case "field-ref-divisor":
            allowed = listing(downward.divisors(refusal.text), "or")
            return f"{refusal.value} is not a divisor that {text} can have", f"write {allowed}"
        case "field-ref-container":
            return "a `resourceFieldRef` in a volume names no container", "add `containerName`"
        case "overhead-without-class":
            return (
                "`overhead` is set, and no RuntimeClass defines one",
                "remove it: the RuntimeClass fills it in",
            )
        case "overhead-differs":
            return (
                "`overhead` differs from that of the RuntimeClass",
                "remove it: the RuntimeClass fills it in",
            )
    raise ValueError(refusal.reason)
