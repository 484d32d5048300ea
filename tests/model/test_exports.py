"""What `kubectl get all -o yaml` prints: owners, their dependents, and pods that have finished."""

import json

import pytest

from tests.support import quota

SPEC = {
    "containers": [
        {
            "name": "app",
            "image": "example.com/app:1",
            "resources": {"requests": {"cpu": "500m", "memory": "128Mi"}, "limits": {"memory": "128Mi"}},
        }
    ]
}
VERSIONS = {"Pod": "v1", "Job": "batch/v1", "CronJob": "batch/v1"}


def exported(kind, name, owner=None, *, replicas=2, node=None, status=None, labels=None):
    meta = {"name": name, "namespace": "shop", "labels": labels or {}}
    if owner:
        meta["ownerReferences"] = [{"kind": owner[0], "name": owner[1], "controller": True}]
    spec = {"template": {"spec": SPEC}} | ({"replicas": replicas} if kind in ("Deployment", "ReplicaSet") else {})
    if kind == "Pod":
        spec = SPEC | ({"nodeName": node} if node else {})
    if kind == "CronJob":
        spec = {"schedule": "0 * * * *", "jobTemplate": {"spec": spec}}
    version = VERSIONS.get(kind, "apps/v1")
    return {"apiVersion": version, "kind": kind, "metadata": meta, "spec": spec, "status": status or {}}


def listed(*items):
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": items}, indent=1)


API = exported("Deployment", "api")
SETS = [
    exported("ReplicaSet", "api-5d9", ("Deployment", "api")),
    exported("ReplicaSet", "api-0ld", ("Deployment", "api"), replicas=0),
]
PODS = [
    exported("Pod", f"api-5d9-{end}", ("ReplicaSet", "api-5d9"), node=node, labels={"pod-template-hash": "5d9"})
    for end, node in (("aaaaa", "one"), ("bbbbb", "two"))
]


def workloads(project, *paths):
    return sorted(f"{one['kind']}/{one['name']}" for one in project.json("explain", *paths)["workloads"])


@pytest.mark.parametrize(("hard", "rules"), [("1500m", []), ("900m", ["quota-exceeded"])])
def test_a_quota_is_charged_once_for_a_deployment_its_replica_sets_and_its_pods(project, hard, rules):
    project.write("all.json", listed(API, *SETS, *PODS))
    project.write("quota.yaml", quota(f"requests.cpu: {hard}", namespace="shop"))
    assert project.rules() == rules


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ([*PODS, *SETS, API], ["Deployment/api"]),
        ([API, *PODS], ["Deployment/api"]),
        ([SETS[0], *PODS], ["ReplicaSet/api-5d9"]),
        (PODS, ["Pod/api-5d9-aaaaa", "Pod/api-5d9-bbbbb"]),
        ([exported("CronJob", "sweep"), exported("Job", "sweep-1", ("CronJob", "sweep"))], ["CronJob/sweep"]),
        ([exported("Pod", "a", ("Pod", "b")), exported("Pod", "b", ("Pod", "a"))], ["Pod/a", "Pod/b"]),
    ],
)
def test_the_topmost_owner_that_is_there_stands_for_the_rest(project, items, expected):
    project.write("all.json", listed(*items))
    assert workloads(project) == expected


def test_an_owner_in_another_file_of_the_folder_counts(project):
    project.write("deployments.json", listed(API))
    project.write("pods.json", listed(*PODS))
    project.commit()
    assert workloads(project) == workloads(project, "pods.json") == ["Deployment/api"]


def test_what_has_finished_is_left_out(project):
    phases = ("Succeeded", "Failed", "Running", "Pending")
    pods = [exported("Pod", phase.lower(), status={"phase": phase}) for phase in phases]
    done = exported("Job", "done", status={"conditions": [{"type": "Complete", "status": "True"}]})
    project.write("all.json", listed(*pods, done, exported("Job", "busy", status={"active": 1})))
    assert workloads(project) == ["Job/busy", "Pod/pending", "Pod/running"]


def test_a_daemon_set_has_as_many_pods_as_the_export_holds(project):
    pods = [exported("Pod", f"logs-{node}", ("DaemonSet", "logs"), node=node) for node in "abc"]
    project.write("all.json", listed(exported("DaemonSet", "logs"), *pods))
    project.write("quota.yaml", quota("requests.cpu: 1", namespace="shop"))
    assert project.rules() == ["quota-exceeded"]


def custom(version, kind, name, spec):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name, "namespace": "shop"}, "spec": spec}


@pytest.mark.parametrize(
    ("owner", "between", "labels"),
    [
        (
            custom("kafka.strimzi.io/v1", "KafkaNodePool", "a", {"replicas": 1}),
            "StrimziPodSet",
            {"strimzi.io/pool-name": "a"},
        ),
        (
            custom("kafka.strimzi.io/v1", "KafkaConnect", "a", {"replicas": 1}),
            "StrimziPodSet",
            {"strimzi.io/kind": "KafkaConnect", "strimzi.io/cluster": "a"},
        ),
        (
            custom("serving.knative.dev/v1", "Service", "a", {"template": {"spec": SPEC}}),
            "ReplicaSet",
            {"serving.knative.dev/service": "a"},
        ),
        (
            custom("monitoring.coreos.com/v1", "Prometheus", "a", {"replicas": 1}),
            "StatefulSet",
            {"operator.prometheus.io/name": "a"},
        ),
    ],
)
def test_an_operator_s_object_stands_for_its_pods_without_what_lies_between(project, owner, between, labels):
    pods = exported("Pod", "a-0", (between, "absent"), labels=labels), exported("Pod", "by-hand", labels=labels)
    project.write("all.json", listed(owner, *pods))
    assert workloads(project) == sorted([f"{owner['kind']}/a", "Pod/by-hand"])


def test_a_bound_pod_counts_for_one_workload_of_its_owner(project):
    sets = [{"name": "hot", "count": 2}, {"name": "cold", "count": 1}]
    search = custom("elasticsearch.k8s.elastic.co/v1", "Elasticsearch", "a", {"version": "9.0.0", "nodeSets": sets})
    labels = {"elasticsearch.k8s.elastic.co/cluster-name": "a"}
    pods = (
        exported("Pod", f"a-es-{name}", ("StatefulSet", "absent"), node=node, labels=labels)
        for name, node in (("hot-0", "one"), ("hot-1", "one"), ("cold-0", "two"))
    )
    project.write("all.json", listed(search, *pods))
    room = {"cpu": "8", "memory": "32Gi", "pods": "110"}
    status = {"capacity": room, "allocatable": room}
    project.write(
        "node.json", listed({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "one"}, "status": status})
    )
    placed = project.json("node", "--node", "node.json", "all.json")["pods"]
    assert [(one["name"], one["replicas"]) for one in placed] == [("a/hot", 2)]
