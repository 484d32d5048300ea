"""ValidatingAdmissionPolicies and their bindings, from nodes."""

import re

from reslint.kube.admission_policy import (
    AdmissionPolicy,
    MatchResources,
    ParamKind,
    ParamRef,
    PolicyBinding,
    ResourceRule,
    Validation,
)
from reslint.kube.objects import Meta
from reslint.manifest.constraints import label_selector
from reslint.manifest.nodes import Mapping
from reslint.manifest.quantities import Reading

_SIZE_FIELD = re.compile(r"""[.?'"]\s*(?:resources|overhead|(?:r|minR|maxR)eplica(?:s|Count))\b""")


def reads_sizes(expression: str) -> bool:
    """Whether it names resources or replicas. Policies on anything else are not reslint's business."""
    return _SIZE_FIELD.search(expression) is not None


def read_admission_policy(root: Mapping, meta: Meta, _: Reading) -> AdmissionPolicy | None:
    spec = root.mapping("spec")
    validations = tuple(
        Validation(expression, item.text("message"), item.text("messageExpression"))
        for item in spec.mappings("validations")
        if (expression := item.located("expression"))
    )
    variables = tuple((item.text("name"), item.text("expression")) for item in spec.mappings("variables"))
    conditions = tuple(filter(None, (item.located("expression") for item in spec.mappings("matchConditions"))))
    expressions = [validation.expression.value for validation in validations]
    expressions += (expression for _, expression in variables)
    expressions += (condition.value for condition in conditions)
    constraints = _match_resources(spec.mapping("matchConstraints"))
    # The API server refuses a policy that has no rules.
    if not constraints.rules or not any(map(reads_sizes, expressions)):
        return None
    kind = spec.mapping("paramKind")
    return AdmissionPolicy(
        meta,
        constraints,
        validations,
        variables,
        conditions,
        ParamKind(kind.text("apiVersion"), kind.text("kind")) if kind.text("kind") else None,
        ignores_failures=spec.text("failurePolicy") == "Ignore",
    )


def read_policy_binding(root: Mapping, meta: Meta, _: Reading) -> PolicyBinding:
    spec = root.mapping("spec")
    reference, param_ref = spec.mapping("paramRef"), None
    if reference.values:
        selector = label_selector(reference.mapping("selector"))
        param_ref = ParamRef(reference.head, reference.text("name"), reference.text("namespace") or None, selector)
    resources = _match_resources(spec.mapping("matchResources"))
    return PolicyBinding(meta, spec.text("policyName"), spec.strings("validationActions"), resources, param_ref)


def _match_resources(node: Mapping) -> MatchResources:
    return MatchResources(
        rules=tuple(map(_rule, node.mappings("resourceRules"))),
        excluded=tuple(map(_rule, node.mappings("excludeResourceRules"))),
        namespace_selector=label_selector(node.mapping("namespaceSelector")),
        object_selector=label_selector(node.mapping("objectSelector")),
        is_exact=node.text("matchPolicy") == "Exact",
    )


def _rule(node: Mapping) -> ResourceRule:
    return ResourceRule(
        groups=node.strings("apiGroups"),
        versions=node.strings("apiVersions"),
        resources=node.strings("resources"),
        operations=node.strings("operations"),
        names=node.strings("resourceNames"),
        scope=node.text("scope") or "*",
    )
