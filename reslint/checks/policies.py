"""Rules on LimitRanges and ResourceQuotas themselves, and on a pod against a LimitRange."""

from collections.abc import Iterator

from reslint.checks.wording import (
    decimal,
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
from reslint.finding import Finding, Related
from reslint.kube import limitrange, quota
from reslint.kube.limitrange import LimitRange, validate_limit_range
from reslint.kube.quota import ResourceQuota, validate_quota
from reslint.kube.refusal import Refusal
from reslint.kube.resources import SIDES
from reslint.kube.totals import totals
from reslint.manifest.records import Manifest
from reslint.sources.applied import Applied
from reslint.sources.scope import Scope
from reslint.sources.units import is_rendered
from reslint.suggestions import closest


def invalid_policy(manifest: Manifest) -> Iterator[Finding]:
    policy = manifest.context
    if not isinstance(policy, LimitRange | ResourceQuota):
        return
    for refusal in validate_limit_range(policy) if isinstance(policy, LimitRange) else validate_quota(policy):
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
            near = closest(refusal.resource.lower(), known)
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


def limit_range_violation(applied: Applied) -> Iterator[Finding]:
    for refusal in applied.refusals:
        if not refusal.policy or not refusal.bound:
            continue
        problem, advice = _violation(applied, refusal, shown(refusal.resource, refusal.bound))
        span = place_of(applied, refusal.container, refusal.value)
        related = () if is_own(refusal.value) else source_of(refusal.field, refusal.value)
        if refusal.bound.span:
            related += (Related(f"`{refusal.bound_field}` of LimitRange {refusal.policy}", refusal.bound.span, True),)
        fields: tuple[str, ...] = (refusal.field,)
        if refusal.reason == "above-ratio" and refusal.value:
            fields = (f"requests.{refusal.resource}", refusal.field)
        label = f"the {field_name(refusal.field)}"
        is_absent = refusal.value is None and refusal.container is not None
        message = f"{problem}, so {refuses(applied)}"
        yield Finding(message, span, advice, refusal.container, fields, related, label, absent=is_absent)


def _violation(applied: Applied, refusal: Refusal, bound: str) -> tuple[str, str]:
    resource, policy = refusal.resource, f"LimitRange {refusal.policy}"
    container = applied.pod.container(refusal.container)
    name = field_name(refusal.field) if container else f"the pod's total {field_name(refusal.field)}"
    kind = {
        "below-min": "minimum",
        "above-max": "maximum",
        "above-ratio": "largest ratio of limit to request",
    }
    rule = kind[refusal.reason]
    if refusal.value is None or (refusal.reason == "above-ratio" and not refusal.value.quantity):
        problem = f"there is no {field_name(refusal.field)}, and {policy} sets a {rule} of {bound}"
        return problem + ("" if container else " for the pod"), f"set {refusal.field}"
    value = shown(resource, refusal.value)
    if refusal.reason == "below-min":
        return f"{name} {value} is below the minimum of {bound} in {policy}", f"raise it to {bound} or more"
    if refusal.reason == "above-max":
        return f"{name} {value} is above the maximum of {bound} in {policy}", f"lower it to {bound} or less"
    if container:
        request = container.resources.amount("requests", resource)
    else:
        request = totals(applied.pod, "requests", overhead=False)[resource]
    times = decimal(refusal.value.quantity.nanos, abs(request.nanos), 3)
    problem = f"{name} {value} is {times} times the request, and {policy} allows {refusal.bound}"
    return problem, f"raise the {noun(resource)} request, or lower the limit"


def conflicting_limit_ranges(manifest: Manifest, scope: Scope) -> Iterator[Finding]:
    """Reported once for each pair, on the one whose name comes later."""
    this = manifest.context
    if not isinstance(this, LimitRange) or not any(other is this for other in scope.all(LimitRange)):
        return
    for match in scope.matches:
        other = match.object
        if not isinstance(other, LimitRange) or match.refused or other is this:
            continue
        # A LimitRange that cannot see this one from its own place will not report the pair.
        sees_this = not match.is_context and (match.source.render is not None or not is_rendered(this.meta.span))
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
