"""Rules on LimitRanges and ResourceQuotas themselves, and on a pod against a LimitRange."""

from collections.abc import Iterator

from reslint.checks.requests import how_to_set
from reslint.checks.rule import IsReported
from reslint.checks.storage import outside_limit_ranges
from reslint.checks.subjects import PolicyAmongPeers
from reslint.checks.suffixes import follows_from_wrong_unit
from reslint.checks.wording import is_own, largest, place_of, refuses, source_of, whose
from reslint.finding import Finding, Related
from reslint.kube import limitrange, quota
from reslint.kube.limitrange import LimitRange, validate_limit_range
from reslint.kube.quota import validate_quota
from reslint.kube.refusal import Refusal
from reslint.kube.resources import CPU, FROM_LIMIT, SIDES
from reslint.kube.totals import totals
from reslint.kube.versions import VOLUME_ATTRIBUTES_SCOPE, version_text
from reslint.manifest.misplaced import intended_resource
from reslint.model.admitted import AdmittedWorkload
from reslint.phrases import amount, decimal, field_name, listing, noun, quoted, shown
from reslint.suggestions import closest


def invalid_policy(among: PolicyAmongPeers) -> Iterator[Finding]:
    policy = among.policy
    refusals = validate_limit_range(policy) if isinstance(policy, LimitRange) else validate_quota(policy, among.version)
    for refusal in refusals:
        if refusal.reason == "negative":
            continue  # An invalid quantity.
        problem, advice = _describe(refusal)
        value, bound = refusal.value, refusal.bound
        is_name = refusal.reason in ("unknown-resource", "scope-resource", "default-for-pod")
        span = refusal.span or (value and (value.key if is_name else value.span)) or policy.meta.span
        yield Finding(
            f"{problem}, so Kubernetes refuses the {policy.meta.kind}",
            span,
            advice,
            fields=(refusal.field, f"{refusal.bound_field}.{refusal.resource}") if bound else (refusal.field,),
            related=(Related(f"`{refusal.bound_field}`", bound.span, True),) if bound and bound.span else (),
            label=f"`{refusal.side}`",
        )


def _describe(refusal: Refusal) -> tuple[str, str]:
    field, name, text, value = (
        f"`{refusal.field}`",
        quoted(refusal.resource),
        quoted(refusal.text),
        refusal.value,
    )
    match refusal.reason:
        case "limit-type":
            problem = f"{text} is not a type of limit" if refusal.text else "this item has no `type`"
            return problem, f"set `type` to {listing(limitrange.TYPES, 'or')}"
        case "duplicate-type":
            return f"two items have the type {text}", "merge them"
        case "default-for-pod":
            return f"`{refusal.side}` is set for the type Pod", "move it to an item of the type Container"
        case "storage-required":
            return "an item of this type has no `min` or `max` for storage", "add one"
        case "unknown-resource":
            known = sorted(quota.STANDARD_KEYS) if refusal.side == "hard" else ["cpu", "memory", "ephemeral-storage"]
            near = intended_resource(refusal.resource) or closest(refusal.resource.lower(), known, 0.7)
            if "gpu" in refusal.resource.lower():
                near = f"{'requests.' * (refusal.side == 'hard')}nvidia.com/gpu"
            return f"{name} is not a resource name here", f"write `{near}`" if near else "check the name"
        case "not-an-integer":
            return f"{name} is {value}, and must be a whole number", "write a whole number"
        case "out-of-order":
            problem = f"{field} {value} is above `{refusal.bound_field}` {refusal.bound}"
            return problem, "keep min <= defaultRequest <= default <= max"
        case "ratio-below-one":
            return f"{field} {value} is less than 1", "write 1 or more"
        case "ratio-above-range":
            return f"{field} {value} is more than `max` divided by `min`", "lower it, or widen the range"
        case "default-differs":
            return (
                f"{name} cannot be overcommitted, and its default request and limit differ",
                "make them equal",
            )
        case "unknown-scope":
            return f"{text} is not a scope", f"write {listing(quota.SCOPES, 'or')}"
        case "scope-too-new":
            since = version_text(VOLUME_ATTRIBUTES_SCOPE.since)
            return f"{text} is a scope only from Kubernetes {since}", "bound the claims by their storage class"
        case "scope-operator":
            return (
                f"this scope cannot have the operator {text}",
                "write `Exists`, or for a class `In` or `NotIn`",
            )
        case "scope-values":
            return (
                f"`values` do not suit the operator {text}",
                "`In` and `NotIn` need values, and the others take none",
            )
        case "scope-resource":
            return f"{name} cannot be tracked under the scope {text}", "move it to a quota without that scope"
        case "conflicting-scopes":
            return f"the scopes {refusal.text} exclude each other", "make two quotas"
    raise ValueError(refusal.reason)


def limit_range_violation(admitted: AdmittedWorkload, *, is_reported: IsReported) -> Iterator[Finding]:
    for refusal in admitted.refusals:
        value, bound, resource = refusal.value, refusal.bound, refusal.resource
        if not refusal.policy or not bound:
            continue
        # A pod's total has no place of its own: the largest part of it is the one to change.
        is_total = refusal.container is None and value is not None and value.span is None
        part = largest(admitted, refusal.field) if is_total else None
        # Only these bounds can have a wrong unit: a ratio has none, and a minimum of one byte means "anything".
        is_amount = refusal.reason == "above-max" or (refusal.reason == "below-min" and resource == CPU)
        if follows_from_wrong_unit(
            is_reported, resource, bound if is_amount else None, None if is_own(value) else part or value
        ):
            continue
        problem, advice = _violation(admitted, refusal, shown(resource, bound))
        related = () if is_own(value) else source_of(refusal.field, value)
        if bound.span:
            related += (Related(f"`{refusal.bound_field}` of LimitRange {refusal.policy}", bound.span, True),)
        is_pair = refusal.reason == "above-ratio" and value is not None
        yield Finding(
            f"{problem}, so {refuses(admitted)}",
            place_of(admitted, refusal.container, value, part),
            advice,
            refusal.container,
            (f"requests.{resource}", refusal.field) if is_pair else (refusal.field,),
            related,
            f"the {field_name(refusal.field)}",
            absent=value is None and refusal.container is not None,
        )
    yield from outside_limit_ranges(admitted.workload.claims_of_a_pod(), admitted.scope)


def _violation(admitted: AdmittedWorkload, refusal: Refusal, bound: str) -> tuple[str, str]:
    """The problem and the advice."""
    resource, field, policy = refusal.resource, refusal.field, f"LimitRange {refusal.policy}"
    container, is_ratio = admitted.pod.container(refusal.container), refusal.reason == "above-ratio"
    owner = whose(admitted, refusal.container) if container else "the pod's total "
    name = owner + field_name(field)
    if refusal.value is None or (is_ratio and not refusal.value.quantity):
        fields = [f"{side}.{resource}" for side in SIDES] if is_ratio else [field]
        if is_ratio:
            rule = f"allows a limit of at most {refusal.bound} times the request"
        else:
            rule = f"sets a {'minimum' if refusal.reason == 'below-min' else 'maximum'} of {bound}"
        advice = how_to_set(container, fields) if container else f"set {listing(fields)} in the containers"
        return f"{name} is {'not set' if refusal.value is None else '0'}, and {policy} {rule}", advice
    name += f" {shown(resource, refusal.value)}" + (" (copied from the limit)" * (refusal.value.origin == FROM_LIMIT))
    if is_ratio:
        requests = totals(admitted.pod, "requests", overhead=False)
        request = container.resources.amount("requests", resource) if container else requests[resource]
        times = decimal(refusal.value.quantity.nanos, abs(request.nanos), 3)
        problem = (
            f"{name} is {times} times the request of {amount(resource, request)}, and {policy} allows {refusal.bound}"
        )
        return problem, f"raise the {noun(resource)} request, or lower the limit"
    is_low = refusal.reason == "below-min"
    change = f"{'raise' if is_low else 'lower'} {'it' if container else 'the total'}"
    if container and (container.injected_by or not is_own(refusal.value)):
        change = how_to_set(container, [field])
    problem = f"{name} is {'below the minimum' if is_low else 'above the maximum'} of {bound} in {policy}"
    return problem, f"{change} to {bound} or {'more' if is_low else 'less'}"


def conflicting_limit_ranges(subject: PolicyAmongPeers) -> Iterator[Finding]:
    """Reported once for each pair, on the one whose name comes later."""
    this, scope = subject.policy, subject.peers
    if not isinstance(this, LimitRange) or not any(other is this for other in scope.all(LimitRange)):
        return
    for match in scope.matches:
        other = match.object
        if not isinstance(other, LimitRange) or match.refused or other is this:
            continue
        # The other one reports the pair only if it is checked, and is matched with this one in its turn.
        sees_this = not match.is_context and (match.source.render is not None or not this.meta.span.is_rendered)
        if sees_this and other.meta.name > this.meta.name:
            continue
        clashes = [
            (f"{side}.{name}", ours, theirs)
            for side in reversed(SIDES)
            for name, ours in this.defaults(side).items()
            if ours and (theirs := other.defaults(side).get(name)) and theirs.quantity != ours.quantity
        ]
        if clashes:
            field, ours, theirs = clashes[0]
            yield Finding(
                f"the default {field_name(field)} is {ours} here and {theirs} in LimitRange {other.meta.name}, "
                "and Kubernetes may apply either",
                ours.span or this.meta.span,
                "keep the defaults of a namespace in one LimitRange",
                fields=(other.meta.name,),
                related=(Related("the other default", theirs.span or other.meta.span),),
                assumes=(match.assumption,) if match.assumption else (),
            )
