"""Short ways to write workloads with constraints, and to read a plan."""

import json

from tests.node_support import asking

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
# 4 CPUs and 16Gi are allocatable: the eviction threshold takes the other 100Mi.
NODE = "cpu=4,memory=16484Mi"


def app(name, cpu, memory="128Mi", *spec, replicas=1, namespace="shop", kind="Deployment", resources=None):
    """`spec` are further lines of the pod's spec, from line 11 on. The count is on line 5."""
    return (
        f"apiVersion: apps/v1\nkind: {kind}\nmetadata: {{name: {name}, namespace: {namespace}}}\nspec:\n"
        + (f"  replicas: {replicas}\n" if kind != "DaemonSet" else "  minReadySeconds: 0\n")
        + f"  template:\n    metadata: {{labels: {{app: {name}}}}}\n    spec:\n      containers:\n"
        f"      - {{name: app, image: example.com/app:1, resources: {resources or asking(cpu, memory)}}}\n"
        + "".join(f"      {line}\n" for line in spec)
    )


def apart(name, key=HOST, **more):
    term = {"topologyKey": key, "labelSelector": {"matchLabels": {"app": name}}, **more}
    return f"affinity: {json.dumps({'podAntiAffinity': {REQUIRED: [term]}})}"


def spread(name, key, **more):
    selector = {"labelSelector": {"matchLabels": {"app": name}}}
    constraint = {"topologyKey": key, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", **selector, **more}
    return f"topologySpreadConstraints: {json.dumps([constraint])}"


def affinity(key, operator, *values):
    term = {"matchExpressions": [{"key": key, "operator": operator, "values": values}]}
    return f"affinity: {json.dumps({'nodeAffinity': {REQUIRED: {'nodeSelectorTerms': [term]}}})}"


def node_flags(*nodes):
    return [word for node in nodes for word in ("--node", node)]


def scenarios(project, *nodes):
    (environment,) = project.json("plan", *node_flags(*nodes))["environments"]
    return environment["scenarios"]


def steady(project, *nodes):
    return scenarios(project, *nodes)["steady"]


def counts(scenario):
    return {pool["name"]: pool["count"] for pool in scenario["pools"]}


def pods_on(node):
    return {pods["name"]: pods["count"] for pods in node["pods"]}
