"""Every rule, in the order of the documentation."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from reslint.checks import (
    admission,
    autoscaling,
    consumers,
    opinions,
    policies,
    quantities,
    quota,
    reading,
    requests,
    runtimes,
    usage,
)
from reslint.finding import Finding, Level
from reslint.manifest.records import Manifest
from reslint.model.admitted import AdmittedWorkload
from reslint.model.namespaces import QuotaCharges
from reslint.model.scope import Scope


class Rule(NamedTuple):
    id: str
    level: Level
    # What it looks at: any object; a workload after admission; a policy among its peers; a quota's sum.
    on_manifest: Callable[[Manifest], Iterable[Finding]] | None = None
    on_workload: Callable[..., Iterable[Finding]] | None = None
    on_policy: Callable[[Manifest, Scope], Iterable[Finding]] | None = None
    on_quota: Callable[[QuotaCharges], Iterable[quota.Charged]] | None = None
    # Rules that own the problem when they report on the same field, at the same level or above.
    yields_to: tuple[str, ...] = ()
    opt_in: bool = False

    @property
    def options(self) -> Mapping[str, float]:
        """The keyword arguments of its check, which the config can set, with their defaults."""
        defaults = getattr(self.on_workload, "__kwdefaults__", None) or {}
        return {name.replace("_", "-"): value for name, value in defaults.items()}


def _does_not_fit_node(admitted: AdmittedWorkload) -> Iterable[Finding]:
    """Most runs are given no node, and need not import the model of one."""
    if not admitted.settings.nodes:
        return ()
    from reslint.checks.node import does_not_fit_node

    return does_not_fit_node(admitted)


_BAD_VALUE = ("invalid-quantity", "wrong-unit")
_REFUSED = (*_BAD_VALUE, "request-exceeds-limit", "invalid-resources", "limit-range-violation")
_UNSET = (
    *_REFUSED,
    "duplicate-key",
    "surprising-quantity",
    "quota-requires-resources",
    "hpa-missing-request",
)

_RULES = (
    Rule("invalid-yaml", "error", reading.invalid_yaml),
    Rule("not-checked", "warning", reading.not_checked),
    Rule("unrendered-template", "note", reading.unrendered_template),
    Rule("duplicate-key", "error", reading.duplicate_key),
    Rule("misplaced-field", "error", reading.misplaced_field, reading.field_too_new),
    Rule("invalid-quantity", "error", quantities.invalid_quantity),
    Rule("wrong-unit", "error", quantities.wrong_unit),
    Rule(
        "surprising-quantity",
        "warning",
        quantities.surprising_quantity,
        yields_to=(*_REFUSED, "invalid-policy"),
    ),
    Rule("fractional-bytes", "note", quantities.fractional_bytes, yields_to=_REFUSED),
    Rule(
        "request-exceeds-limit",
        "error",
        admission.request_exceeds_limit_in_fragment,
        admission.request_exceeds_limit,
        yields_to=_BAD_VALUE,
    ),
    Rule("invalid-resources", "error", on_workload=admission.invalid_resources, yields_to=_REFUSED[:3]),
    Rule("invalid-policy", "error", policies.invalid_policy, yields_to=_BAD_VALUE),
    Rule("limit-range-violation", "error", on_workload=policies.limit_range_violation, yields_to=_REFUSED[:4]),
    Rule("conflicting-limit-ranges", "warning", on_policy=policies.conflicting_limit_ranges),
    Rule(
        "missing-requests",
        "warning",
        on_workload=requests.missing_requests,
        yields_to=(*_UNSET, "guaranteed-qos-lost"),
    ),
    Rule(
        "missing-memory-limit",
        "warning",
        on_workload=requests.missing_memory_limit,
        yields_to=(*_UNSET[:-1], "guaranteed-qos-lost", "missing-requests"),
    ),
    Rule("guaranteed-qos-lost", "warning", on_workload=requests.guaranteed_qos_lost, yields_to=_UNSET),
    Rule("init-container-dominates", "note", on_workload=requests.init_container_dominates, yields_to=_UNSET),
    Rule("quota-requires-resources", "error", on_workload=quota.quota_requires_resources, yields_to=_REFUSED),
    Rule("quota-exceeded", "error", on_quota=quota.quota_exceeded),
    Rule("rollout-blocked-by-quota", "error", on_quota=quota.rollout_blocked_by_quota),
    Rule("autoscaling-exceeds-quota", "warning", on_quota=quota.autoscaling_exceeds_quota),
    Rule(
        "hpa-missing-request",
        "error",
        on_workload=autoscaling.hpa_missing_request,
        yields_to=(*_REFUSED, "quota-requires-resources"),
    ),
    Rule("hpa-target-unreachable", "warning", on_workload=autoscaling.hpa_target_unreachable),
    Rule("hpa-vpa-conflict", "warning", on_workload=autoscaling.hpa_vpa_conflict),
    Rule("heap-too-large", "warning", on_workload=runtimes.heap_too_large, yields_to=_BAD_VALUE),
    Rule("invalid-runtime-setting", "error", on_workload=runtimes.invalid_runtime_setting),
    Rule("cpu-throttling", "warning", on_workload=usage.cpu_throttling, yields_to=(*_BAD_VALUE, "surprising-quantity")),
    Rule(
        "memory-volume-exceeds-limit",
        "warning",
        on_workload=consumers.memory_volume_exceeds_limit,
        yields_to=_BAD_VALUE,
    ),
    Rule(
        "downward-limit-unset",
        "note",
        on_workload=consumers.downward_limit_unset,
        yields_to=("missing-memory-limit", "quota-requires-resources", "surprising-quantity"),
    ),
    Rule("does-not-fit-node", "error", on_workload=_does_not_fit_node, yields_to=_REFUSED),
    Rule("under-provisioned", "warning", on_workload=usage.under_provisioned, yields_to=_REFUSED),
    Rule("over-provisioned", "note", on_workload=usage.over_provisioned, yields_to=_REFUSED),
    Rule("unused-suppression", "note"),
    Rule("cpu-limit-set", "warning", on_workload=opinions.cpu_limit_set, yields_to=_REFUSED, opt_in=True),
    Rule(
        "missing-cpu-limit",
        "warning",
        on_workload=opinions.missing_cpu_limit,
        yields_to=_UNSET[:-1],
        opt_in=True,
    ),
    Rule(
        "memory-limit-above-request",
        "warning",
        on_workload=opinions.memory_limit_above_request,
        yields_to=_REFUSED,
        opt_in=True,
    ),
    Rule(
        "not-guaranteed",
        "warning",
        on_workload=opinions.not_guaranteed,
        yields_to=(*_REFUSED, "guaranteed-qos-lost"),
        opt_in=True,
    ),
    Rule("high-overcommit", "warning", on_workload=opinions.high_overcommit, yields_to=_REFUSED, opt_in=True),
    Rule("decimal-memory-unit", "note", quantities.decimal_memory_unit, yields_to=_BAD_VALUE, opt_in=True),
    Rule("jvm-default-heap", "note", on_workload=runtimes.jvm_default_heap, yields_to=_BAD_VALUE, opt_in=True),
)
RULES = {rule.id: rule for rule in _RULES}
# Rules that give opposite advice.
EXCLUSIVE = ("cpu-limit-set", "missing-cpu-limit")
