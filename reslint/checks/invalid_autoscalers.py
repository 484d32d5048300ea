"""The rule on autoscalers that the API server, KEDA or the VerticalPodAutoscaler's webhook refuses."""

from collections.abc import Iterator

from reslint.checks.rule import IsReported
from reslint.checks.subjects import AutoscalerAmongTargets
from reslint.checks.suffixes import follows_from_wrong_unit
from reslint.finding import Finding, Fix, Related
from reslint.kube.autoscaler_faults import AutoscalerFault
from reslint.kube.resources import Value
from reslint.kube.scale_targets import SCALABLE_KINDS
from reslint.kube.versions import version_text
from reslint.manifest.records import Manifest
from reslint.phrases import listing, quoted
from reslint.span import Span

_OUTCOMES = {
    "HorizontalPodAutoscaler": "Kubernetes refuses the autoscaler",
    "ScaledObject": "KEDA does not take the ScaledObject",
    "VerticalPodAutoscaler": "the VerticalPodAutoscaler is refused",
}
_AS_METRIC = "write it as an item of `metrics`, under autoscaling/v2"
# Fields of other API versions, and fields that people expect, with what takes their place.
_REPLACED = {
    "targetCPUUtilizationPercentage": _AS_METRIC,
    "targetMemoryUtilizationPercentage": _AS_METRIC,
    "targetAverageUtilization": "write `target: {type: Utilization, averageUtilization: …}`",
    "targetAverageValue": "write `target: {type: AverageValue, averageValue: …}`",
    "targetValue": "write `target: {type: Value, value: …}`",
    "metricName": "write `metric: {name: …}`",
    "metricSelector": "write it as `metric.selector`",
}
_LISTS = (".metrics", ".policies", ".triggers", ".containerPolicies")
_ONLY_IN_V2 = ("spec.metrics", "spec.behavior")


def invalid_autoscaler(among: AutoscalerAmongTargets, *, is_reported: IsReported) -> Iterator[Finding]:
    autoscaler = among.autoscaler
    bad_values = set(_bad_values(among.manifest, is_reported))
    for fault in autoscaler.faults:
        if (
            not fault.holds_in(among.version)
            or fault.span in bad_values
            or (fault.other and fault.other.span in bad_values)
        ):
            continue
        problem, advice = _describe(fault, among)
        other = fault.other if fault.other and fault.other.span != fault.span else None
        assumes = _assumptions(fault, among)
        yield Finding(
            f"{problem}, so {_OUTCOMES[autoscaler.meta.kind]}",
            fault.span,
            advice,
            fields=(fault.field,),
            related=(Related(f"`{fault.other_field}`", other.span, True),) if other else (),
            label=f"`{fault.field.rpartition('.')[2]}`",
            fix=_fix(fault),
            assumes=assumes,
            # In a plain file, an autoscaler without a target is most often a patch or a test's pattern.
            at_most="note" if fault.reason == "no-target" and assumes else "error",
        )


def _bad_values(manifest: Manifest, is_reported: IsReported) -> Iterator[Span]:
    """The quantities that `invalid-quantity` and `wrong-unit` report, with the spelling that was probably meant."""
    for written in (written for block in manifest.blocks for written in block.quantities):
        value = None if written.quantity is None else Value(written.quantity, written.span, written=written.text)
        if written.state == "invalid" or follows_from_wrong_unit(is_reported, written.resource, value):
            yield written.span


def _assumptions(fault: AutoscalerFault, among: AutoscalerAmongTargets) -> tuple[str, ...]:
    meta = among.autoscaler.meta
    if fault.reason == "zero-needs-gate":
        return ("the feature gate HPAScaleToZero is off",)
    if fault.reason == "no-target" and not among.is_complete:
        return ("this is no patch",)
    if fault.reason == "metadata-type":
        return ("KEDA is 2.18 or later",)
    if fault.reason == "removed-api" and among.is_from_chart:
        return ("the chart does not choose the version by asking the cluster",)
    # A custom resource gains fields from release to release.
    if fault.reason == "unknown-field" and not fault.expected and meta.kind != "HorizontalPodAutoscaler":
        return (f"no later release of {'KEDA' if meta.kind == 'ScaledObject' else 'the VPA'} has this field",)
    return ()


def _fix(fault: AutoscalerFault) -> Fix | None:
    if fault.reason == "unsupported-value" and (meant := _in_another_case(fault)):
        return Fix(fault.written, meant, safe=True)
    return None


def _in_another_case(fault: AutoscalerFault) -> str | None:
    return next((value for value in fault.expected if value.lower() == fault.written.lower()), None)


def _describe(fault: AutoscalerFault, among: AutoscalerAmongTargets) -> tuple[str, str]:
    """The problem and the advice."""
    parent, _, key = fault.field.rpartition(".")
    name, within = f"`{key}`", f"`{parent.rpartition('.')[2] or among.autoscaler.meta.kind}`"
    if parent.endswith(_LISTS):
        within = f"an item of {within}"
    written, wanted = quoted(fault.written), listing(fault.expected, "or")
    other = f"`{fault.other_field}`"
    other_value = fault.other.value if fault.other else ""
    choices = listing(map(quoted, fault.expected), "or")
    match fault.reason:
        case "unknown-field":
            return _unknown_field(fault, key, within, among)
        case "wrong-type":
            return _wrong_type(fault, name, wanted)
        case "required":
            return f"{within} has no {name}", f"set {name}"
        case "no-target":
            return f"it has no {name}", "name the workload to scale"
        case "unsupported-value":
            meant = _in_another_case(fault)
            return f"{name} cannot be {written} here", f"write {quoted(meant) if meant else choices}"
        case "too-low" | "too-high":
            return f"{name} must be {wanted}" + (f", and is {fault.written}" if fault.written else ""), "change it"
        case "bad-name":
            return f"{name} cannot be {written}", f"write {wanted}"
        case "above-other":
            bounded = f"`{parent.rpartition('.')[2]}.{key}`" if "." in fault.other_field else name
            return f"{bounded} ({fault.written}) is above {other} ({other_value})", "lower it, or raise the other"
        case "not-below-other":
            return f"{name} ({fault.written}) is not below {other} ({other_value})", "remove it, or raise the other"
        case "one-required":
            return f"{name} has no {choices}", "set the one that its `type` names"
        case "excludes-other":
            value = f" {quoted(other_value)}" if other_value.isalpha() else ""
            return f"{name} cannot stand beside {other}{value}", "remove one of the two"
        case "duplicate":
            return f"two triggers are named {written}", "rename one"
        case "removed-api":
            return f"{written} is gone {_since(fault)}", "write `autoscaling/v2`"
        case "no-api-group":
            group = SCALABLE_KINDS.get(among.autoscaler.target.kind, "apps")
            advice = "set `apiVersion: apps/v1`" if group == "apps" else f"set `apiVersion` to that of {group}"
            return f"the target's `apiVersion` names no API group, as it must {_since(fault)}", advice
        case "zero-without-external-metric":
            return f"{name} is 0, which takes an Object or External metric", "write 1 or more"
        case "zero-needs-gate":
            until = version_text(fault.until.since) if fault.until else ""
            return f"{name} is 0, which takes a feature gate before Kubernetes {until}", "write 1 or more"
        case "zero-with-resource-triggers":
            problem = f"{name} is 0{'' if fault.written else ' by default'}, and CPU and memory cannot wake a workload"
            return problem, f"set {name} to 1 or more, or add a trigger of another type"
        case "metadata-type":
            return "`metadata.type` was removed in KEDA 2.18", f"write `metricType: {fault.written}` beside `metadata`"
        case "no-metric-type":
            problem = f"the {fault.written} trigger has no `metricType`, and there is no default"
            return problem, "set `metricType` to `Utilization` or `AverageValue`"
        case "cached-metrics":
            return f"a {other_value} trigger cannot have {name}", "remove it"
        case "fallback-without-metric":
            return "`fallback` does not work with CPU and memory triggers alone", "remove it"
        case "name-too-long":
            advice = "shorten its name, or set `advanced.horizontalPodAutoscalerConfig.name`"
            return f"the name {written} has {len(fault.written)} characters, where {wanted} are allowed", advice
        case "too-fine":
            return f"{written} is not a whole number of {wanted}", "round it, or write it in a smaller unit"


def _since(fault: AutoscalerFault) -> str:
    return f"from Kubernetes {version_text(fault.since.since)}" if fault.since else ""


def _unknown_field(fault: AutoscalerFault, key: str, within: str, among: AutoscalerAmongTargets) -> tuple[str, str]:
    problem = f"{quoted(fault.written)} is not a field of {within}"
    if fault.until:
        return f"{problem} in Kubernetes {version_text(among.version)}", "remove it"
    if among.autoscaler.meta.kind == "HorizontalPodAutoscaler":
        if fault.field in _ONLY_IN_V2:
            return f"{problem} in this API version", "write `apiVersion: autoscaling/v2`"
        if key in _REPLACED and not any(meant.endswith(f".{key}") for meant in fault.expected):
            return f"{problem} in this API version", _REPLACED[key]
    if not fault.expected:
        return problem, "check its spelling and its indentation"
    home, _, meant = fault.expected[0].rpartition(".")
    return problem, f"move it under `{home}`" if home else f"write `{meant}`"


def _wrong_type(fault: AutoscalerFault, name: str, wanted: str) -> tuple[str, str]:
    problem = f"{name} must be {wanted}"
    if not fault.written:
        return problem, "check the indentation and the dashes"
    if wanted == "a string":
        meant = "Off" if fault.written == "false" and name in ("`updateMode`", "`mode`") else fault.written
        return f"{problem}, and YAML does not read {quoted(fault.written)} as one", f'write "{meant}", with the quotes'
    if wanted == "a whole number" and fault.written.isdigit():
        return f"{problem}, and this one is quoted", "remove the quotes"
    return f"{problem}, and is {quoted(fault.written)}", f"write {wanted}"
