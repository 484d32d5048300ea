"""Short ways to write admission policies."""

import json

from tests.support import deployment, documents

PODS = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE", "UPDATE"]}
DEPLOYMENTS = PODS | {"apiGroups": ["apps"], "resources": ["deployments"]}
SMALL = "object.spec.containers.all(c, quantity(c.resources.limits.memory).isLessThan(quantity('1Gi')))"
LARGE = "{requests: {cpu: 100m, memory: 512Mi}, limits: {memory: 2Gi}}"


def _object(kind, name, spec):
    head = f"apiVersion: admissionregistration.k8s.io/v1\nkind: {kind}\nmetadata: {{name: {name}}}\nspec:\n"
    return head + "".join(f"  {key}: {json.dumps(value)}\n" for key, value in spec.items())


def policy(expression=SMALL, *, on=PODS, name="sizes", **spec):
    """The expression, or the whole validation, is on line 6."""
    validation = expression if isinstance(expression, dict) else {"expression": expression}
    own = {"matchConstraints": {"resourceRules": [on]}, "validations": [validation]}
    return _object("ValidatingAdmissionPolicy", name, own | spec)


def binding(action="Deny", *, name="sizes", **spec):
    return _object("ValidatingAdmissionPolicyBinding", name, {"policyName": name, "validationActions": [action]} | spec)


def judged(project, *texts, workload=None):
    """The findings of the rule on one file, which starts with the workload."""
    project.write("all.yaml", documents(workload or deployment(LARGE, namespace="shop"), *texts))
    return project.findings("--select", "policy-violation")


def verdicts(findings):
    return [(finding["rule"], finding["severity"]) for finding in findings]


DENIED, LIKELY = [("policy-violation", "error")], [("policy-violation", "warning")]
NOT_CHECKED = [("not-checked", "note")]
