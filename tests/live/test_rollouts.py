"""The first step of a rollout, as the real Deployment controller takes it. New pods never become ready here."""

import time

import pytest

from reslint.kube.workload import IntOrPercent, RollingUpdate, Scale, rollout_step
from tests.live.objects import pod, workload
from tests.live.server import process, wait_until
from tests.support import needs

pytestmark = needs("kube-apiserver", "etcd", "kube-controller-manager")

# Replicas, maxSurge, maxUnavailable.
ROLLOUTS = [
    *((replicas, "25%", "25%") for replicas in (1, 3, 4, 10)),
    *((3, "1%", "99%"), (3, 0, "10%"), (2, "300%", 0), (4, 0, 2), (5, 2, 1)),
]
READY = {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}


@pytest.fixture
def _controllers(server, tmp_path):
    flags = {
        "kubeconfig": server.kubeconfig,
        "controllers": "deployment,replicaset",
        "leader-elect": "false",
        "secure-port": 0,
        "kube-api-qps": 200,
    }
    with process(tmp_path, "kube-controller-manager", flags):
        yield


def bound(written):
    return IntOrPercent(int(str(written).removesuffix("%")), isinstance(written, str))


@pytest.mark.usefixtures("_controllers")
def test_a_rollout_starts_and_stops_as_many_pods_as_the_model_says(server):
    deployments, expected = [], []
    for index, (replicas, surge, unavailable) in enumerate(ROLLOUTS):
        namespace = server.namespace(f"rollout-{index}")
        deployment = workload("Deployment", namespace, pod(namespace, [{}])["spec"], replicas)
        deployment["spec"]["strategy"] = {"rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}
        deployments.append(server.must_create(deployment))
        started, stopped = rollout_step(Scale(rolling_update=RollingUpdate(bound(surge), bound(unavailable))), replicas)
        expected.append({"old": replicas - stopped, "new": min(started + stopped, replicas)})

    def pods(deployment):
        return server.pods(deployment["metadata"]["namespace"])

    def counts():
        # The change is to the resources alone: an edited template replaces its pods, and resizes none.
        is_new = [[bool(each["spec"]["containers"][0]["resources"]) for each in pods(d)] for d in deployments]
        return [{"old": flags.count(False), "new": flags.count(True)} for flags in is_new]

    wait_until(lambda: all(len(pods(d)) == d["spec"]["replicas"] for d in deployments), "the first pods")
    for each in [each for deployment in deployments for each in pods(deployment)]:
        server.patch(each | {"apiVersion": "v1", "kind": "Pod"}, READY, "/status")
    wait_until(
        lambda: all(server.get(d)["status"].get("availableReplicas") == d["spec"]["replicas"] for d in deployments),
        "the pods to be available",
    )
    container = {"name": "app0", "resources": {"requests": {"cpu": "100m"}}}
    for deployment in deployments:
        server.patch(deployment, {"spec": {"template": {"spec": {"containers": [container]}}}})
    wait_until(lambda: counts() == expected, f"the rollouts to reach {expected}")
    time.sleep(1)  # A controller that would go further has time to.
    assert counts() == expected
