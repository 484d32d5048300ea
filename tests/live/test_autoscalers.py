"""Whether the real HPA controller finds a target, against what reslint says. No metrics are served here."""

import pytest

from tests.live.objects import as_yaml, document, pod, workload
from tests.live.server import process, wait_until
from tests.support import needs

pytestmark = needs("kube-apiserver", "etcd", "kube-controller-manager")

# The kind of the workload, and the apiVersion and kind that each autoscaler writes.
CASES = [
    ("Deployment", [("apps/v1", "Deployment")]),
    ("Deployment", [("apps/v1", "deployment")]),
    ("Deployment", [("apps/v1beta1", "Deployment")]),
    ("Deployment", [("apps/v1", "deployments")]),
    ("Deployment", [("extensions/v1beta1", "Deployment")]),
    ("Deployment", [("app/v1", "Deployment")]),
    ("Deployment", [("v1", "Deployment")]),
    ("StatefulSet", [("apps/v1", "statefulset")]),
    ("StatefulSet", [("apps/v1", "Statefulset")]),
    ("StatefulSet", [("apps/v1", "Deployment")]),
    ("DaemonSet", [("apps/v1", "DaemonSet")]),
    ("ReplicationController", [("v1", "ReplicationController")]),
    ("Deployment", [("apps/v1", "Deployment"), ("apps/v1", "Deployment")]),
]
RULES = {
    "FailedGetScale": "autoscaler-target-missing",
    "AmbiguousSelector": "conflicting-autoscalers",
    # It got as far as asking for metrics.
    "FailedGetResourceMetric": None,
}


@pytest.fixture
def _controllers(server, tmp_path_factory):
    flags = {
        "kubeconfig": server.kubeconfig,
        "controllers": "horizontalpodautoscaling,deployment,replicaset",
        "horizontal-pod-autoscaler-sync-period": "1s",
        "leader-elect": "false",
        "secure-port": 0,
        "kube-api-qps": 200,
    }
    with process(tmp_path_factory.mktemp("controllers"), "kube-controller-manager", flags):
        yield


@pytest.mark.usefixtures("_controllers")
def test_reslint_reports_the_autoscalers_that_the_controller_gives_up_on(server, project):
    stored = {}
    for index, (kind, references) in enumerate(CASES):
        namespace = server.namespace(f"target-{index}")
        target = workload(kind, namespace, pod(namespace, [{"resources": {"requests": {"cpu": 1}}}])["spec"])
        specs = [
            {"scaleTargetRef": {"apiVersion": v, "kind": k, "name": "web"}, "maxReplicas": 3} for v, k in references
        ]
        scalers = [
            document("autoscaling/v2", "HorizontalPodAutoscaler", f"scaler{number}", namespace, spec=spec)
            for number, spec in enumerate(specs)
        ]
        project.write(f"{namespace}.yaml", as_yaml([target, *scalers]))
        server.must_create(target)
        stored[namespace] = [server.create(scaler).stored for scaler in scalers][-1]

    def verdicts():
        found = {namespace: "invalid-autoscaler" for namespace, scaler in stored.items() if not scaler}
        for namespace in stored.keys() - found.keys():
            for condition in server.get(stored[namespace])["status"].get("conditions") or ():
                if condition["status"] == "False" and condition["reason"] in RULES:
                    found[namespace] = RULES[condition["reason"]]
        return found

    # The selectors are ambiguous only once there is a pod.
    wait_until(lambda: len(now := verdicts()) == len(CASES) and "conflicting-autoscalers" in now.values(), "the HPAs")
    findings = project.findings("--kubernetes-version", "{}.{}".format(*server.version()))
    errors = {f["location"]["path"].removesuffix(".yaml"): f["rule"] for f in findings if f["severity"] == "error"}
    assert errors == {namespace: rule for namespace, rule in verdicts().items() if rule}
