"""reslint against the API server, on generated ValidatingAdmissionPolicies. RESLINT_LIVE_POLICIES sets how many."""

import json
import os
from collections import Counter
from random import Random

import pytest

from tests.live.policy_generator import EXPRESSIONS, admission_object, case
from tests.live.server import BINDING, POLICY, wait_until
from tests.support import needs, needs_cel

pytestmark = [needs("kube-apiserver", "etcd"), needs_cel]
COUNT = int(os.environ.get("RESLINT_LIVE_POLICIES", 120))


def requests_of(workload):
    """The object, and then the pod that its ReplicaSet would make."""
    yield workload
    if template := workload["spec"].get("template"):
        metadata = template["metadata"] | {"generateName": "web-", "namespace": workload["metadata"]["namespace"]}
        yield {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]}


def verdict_of_server(server, workload):
    """The level, and what the server says."""
    for document in requests_of(workload):
        reply = server.create(document, dry_run=True)
        if reply.stored is None:
            assert POLICY in reply.message
            return "error", reply.message
        for warning in (warning for warning in reply.warnings if POLICY in warning):
            return "warning", warning
    return None, ""


def wait_for_policies(server):
    """The server takes in policies in the background, so one more is written and waited for."""
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["namespaces"]}
    constraints = {"resourceRules": [rule | {"resourceNames": ["last"]}]}
    policy = {"matchConstraints": constraints, "validations": [{"expression": "false"}]}
    server.must_create(admission_object(POLICY, "last", policy))
    server.must_create(admission_object(BINDING, "last", {"policyName": "last", "validationActions": ["Deny"]}))
    probe = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "last"}}
    wait_until(lambda: server.create(probe, dry_run=True).stored is None, "the policies")


def test_generated_policies(server, project):
    if server.version() < (1, 33):
        pytest.skip("the generated expressions need the CEL of Kubernetes 1.33")
    random = Random(0)
    cases = {f"policy-{n}": case(random, f"policy-{n}", EXPRESSIONS[n % len(EXPRESSIONS)]) for n in range(COUNT)}
    for name, documents in cases.items():
        project.write(f"{name}.yaml", "\n---\n".join(map(json.dumps, documents)).encode())
        for document in documents[:-1]:
            server.must_create(document)
    server.settle()
    wait_for_policies(server)
    expected = {name: verdict_of_server(server, documents[-1]) for name, documents in cases.items()}
    # Other tests share the server, and each binding would slow down their requests.
    for document in (document for documents in cases.values() for document in documents if document["kind"] == BINDING):
        server.delete(document)

    findings = project.findings("--select", "policy-violation")
    assert [finding for finding in findings if finding["rule"] != "policy-violation"] == []
    found = {finding["location"]["path"].removesuffix(".yaml"): finding for finding in findings}
    for name, (level, said) in expected.items():
        finding = found.get(name, {"severity": None})
        assert finding["severity"] == level, (said, finding, cases[name])
        if level and "resulted in error" in said:
            assert "its expression fails" in finding["message"], (said, finding)
        elif level:
            assert finding["message"].partition(": ")[2] in said, (said, finding)
    levels = Counter(level for level, _ in expected.values())
    assert min(levels[level] for level in ("error", "warning", None)) >= COUNT // 20, levels
