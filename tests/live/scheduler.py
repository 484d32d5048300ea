"""A real kube-scheduler with nodes that no kubelet stands behind, and generated pods and nodes to give it."""

import contextlib
import itertools
import json

from tests.live.objects import IMAGE, document
from tests.live.server import process, wait_until

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
SLOTS = 48
_NODES = "/api/v1/nodes"
_numbers = itertools.count()


class Scheduler:
    """The node in slot N can be asked for by itself, through a profile that adds an affinity for it.

    Unlike a node selector, that leaves the domains of a topology spread as they are.
    """

    def __init__(self, server):
        self._server = server
        self._namespaces = set()

    def replace_nodes(self, nodes):
        server = self._server
        for namespace in self._namespaces:
            server.request("DELETE", f"/api/v1/namespaces/{namespace}/pods?gracePeriodSeconds=0")
        self._namespaces.clear()
        server.request("DELETE", _NODES)
        if not nodes:
            return
        assert len(nodes) < SLOTS
        # The scheduler learns of nodes in order. The last has room for one pod, which shows that it knows them all.
        name = f"probe-{next(_numbers)}"
        probe = document("v1", "Node", name, status={"capacity": {"pods": "1"}})
        for slot, node in (*enumerate(nodes), (SLOTS - 1, probe)):
            labels = node["metadata"].get("labels", {}) | {"slot": str(slot)}
            assert server.request("POST", _NODES, node | {"metadata": node["metadata"] | {"labels": labels}}).stored
            # Admission has added the taint of a node that is not ready.
            taints = {"spec": {"taints": node.get("spec", {}).get("taints")}}
            server.request("PATCH", f"{_NODES}/{node['metadata']['name']}", taints, "application/merge-patch+json")
        spec = {"containers": [{"name": "app", "image": IMAGE}]}
        wait_until(lambda: self.schedule("default", {}, spec, SLOTS - 1) == name, "the scheduler to see the nodes")

    def schedule(self, namespace, labels, spec, slot=None):
        """The name of the node that the pod is bound to. A pod that is refused is deleted, and gives None."""
        server = self._server
        profile = "any-node" if slot is None else f"slot-{slot}"
        pod = document("v1", "Pod", f"pod-{next(_numbers)}", namespace, spec=spec | {"schedulerName": profile})
        pod["metadata"]["labels"] = labels
        self._namespaces.add(namespace)
        server.must_create(pod)
        wait_until(lambda: server.get(pod)["status"].get("conditions"), "the scheduler's verdict")
        node = server.get(pod)["spec"].get("nodeName")
        if node is None:
            server.delete(pod)
        return node


@contextlib.contextmanager
def running_scheduler(server, folder):
    def profile(slot):
        term = {"matchExpressions": [{"key": "slot", "operator": "In", "values": [str(slot)]}]}
        arguments = {"addedAffinity": {REQUIRED: {"nodeSelectorTerms": [term]}}}
        return {"schedulerName": f"slot-{slot}", "pluginConfig": [{"name": "NodeAffinity", "args": arguments}]}

    config = {
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "clientConnection": {"kubeconfig": str(server.kubeconfig), "qps": 1000, "burst": 1000},
        "leaderElection": {"leaderElect": False},
        "profiles": [{"schedulerName": "any-node"}, *map(profile, range(SLOTS))],
    }
    (folder / "scheduler.json").write_text(json.dumps(config))
    with process(folder, "kube-scheduler", {"config": folder / "scheduler.json", "secure-port": 0}):
        scheduler = Scheduler(server)
        try:
            yield scheduler
        finally:
            scheduler.replace_nodes([])


def random_taints(chance):
    effects = ("NoSchedule", "NoExecute", "PreferNoSchedule")
    keys = chance.sample(("spot", "dedicated"), chance.choice((0, 0, 0, 1, 2)))
    return [{"key": key, "value": chance.choice("ab"), "effect": chance.choice(effects)} for key in keys]


def random_node(chance, name):
    labels = {HOST: name, "kubernetes.io/os": "linux", "pool": chance.choice("ab")}
    labels |= {ZONE: chance.choice("xyz")} if chance.random() < 0.9 else {}
    labels |= {"generation": chance.choice("567")} if chance.random() < 0.7 else {}
    room = {
        "cpu": chance.choice("248"),
        "memory": chance.choice(("4Gi", "8Gi")),
        "pods": chance.choice(("3", "110", "110")),
        "ephemeral-storage": "9Gi",
    }
    room |= {"example.com/gpu": "2", "hugepages-2Mi": "64Mi"} if chance.random() < 0.4 else {}
    status = {"capacity": room, "allocatable": room}
    node = document("v1", "Node", name, spec={"taints": random_taints(chance)}, status=status)
    node["metadata"]["labels"] = labels
    return node


def random_spec(chance, app, selectors, topologies=(HOST, ZONE)):
    """`selectors` are those that its anti-affinity and its spread may have."""

    def sometimes(part):
        return chance.random() < part

    amounts = {"cpu": chance.choice(("100m", "250m", "500m", "1", "1500m")), "memory": chance.choice(("128Mi", "1Gi"))}
    for resource, amount in {"example.com/gpu": "1", "hugepages-2Mi": "32Mi", "ephemeral-storage": "5Gi"}.items():
        amounts |= {resource: amount} if sometimes(0.07) else {}
    container = {"name": app, "image": IMAGE, "resources": {"limits": amounts}}
    spec = {"containers": [container], "affinity": {}}
    if sometimes(0.2):
        port = {"containerPort": 80, "protocol": chance.choice(("TCP", "TCP", "UDP"))}
        spec["hostNetwork"] = sometimes(0.3)
        address = {"hostIP": chance.choice(("192.0.2.1", "192.0.2.2"))} if sometimes(0.4) else {}
        container["ports"] = [port if spec["hostNetwork"] else port | {"hostPort": 80} | address]
    if sometimes(0.15):
        spec["nodeSelector"] = {"pool": chance.choice("ab")}
    if sometimes(0.2):
        terms = [{"matchExpressions": [_random_requirement(chance)]} for _ in range(chance.randint(1, 2))]
        spec["affinity"]["nodeAffinity"] = {REQUIRED: {"nodeSelectorTerms": terms}}
    tolerations = ({"operator": "Exists"}, {"key": "spot", "value": "a"}, {"key": "dedicated", "operator": "Exists"})
    spec["tolerations"] = [
        one | ({"effect": "NoSchedule"} if sometimes(0.3) else {}) for one in tolerations if sometimes(0.3)
    ]
    if sometimes(0.3):
        reach = chance.choice(({}, {}, {}, {"namespaceSelector": {}}, {"namespaces": ["left"]}))
        term = {"topologyKey": chance.choice(topologies), "labelSelector": chance.choice(selectors), **reach}
        spec["affinity"]["podAntiAffinity"] = {REQUIRED: [term]}
    spec["topologySpreadConstraints"] = [
        {
            "topologyKey": key,
            "maxSkew": chance.choice((1, 1, 2)),
            "whenUnsatisfiable": "DoNotSchedule",
            "labelSelector": chance.choice(selectors),
            **({"minDomains": 3} if sometimes(0.15) else {}),
            **({"nodeAffinityPolicy": "Ignore"} if sometimes(0.2) else {}),
            **({"nodeTaintsPolicy": "Honor"} if sometimes(0.3) else {}),
        }
        for key in topologies
        if sometimes(0.3)
    ]
    return spec


def _random_requirement(chance):
    return chance.choice(
        (
            {"key": "pool", "operator": chance.choice(("In", "NotIn")), "values": [chance.choice("ab")]},
            {"key": ZONE, "operator": chance.choice(("In", "NotIn")), "values": chance.sample("xyz", 2)},
            {"key": "generation", "operator": chance.choice(("Exists", "DoesNotExist"))},
            {"key": "generation", "operator": chance.choice(("Gt", "Lt")), "values": ["6"]},
        )
    )
