"""Kubernetes objects as plain data, which goes to the server and to reslint alike."""

import json

IMAGE = "example.com/app:1"


def document(api_version, kind, name, namespace=None, **fields):
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def pod(namespace, containers, name="web", **spec):
    containers = [{"name": f"app{index}", "image": IMAGE, **fields} for index, fields in enumerate(containers)]
    return document("v1", "Pod", name, namespace, spec={"containers": containers, **spec})


def workload(kind, namespace, spec, pods=1):
    """An object of a built-in kind whose controller would make `pods` pods of this spec."""
    if kind == "Pod":
        return document("v1", kind, "web", namespace, spec=spec)
    labels = {"app": "web"}
    template = {"template": {"metadata": {"labels": labels}, "spec": spec}}
    selector, job = {"selector": {"matchLabels": labels}}, {"parallelism": pods, **template}
    replicated = {"replicas": pods, **selector, **template}
    api_version, fields = {
        "PodTemplate": ("v1", template),
        "ReplicationController": ("v1", {"spec": replicated | {"selector": labels}}),
        "Deployment": ("apps/v1", {"spec": replicated}),
        "ReplicaSet": ("apps/v1", {"spec": replicated}),
        "StatefulSet": ("apps/v1", {"spec": replicated}),
        "DaemonSet": ("apps/v1", {"spec": selector | template}),
        "Job": ("batch/v1", {"spec": job}),
        "CronJob": ("batch/v1", {"spec": {"schedule": "0 * * * *", "jobTemplate": {"spec": job}}}),
    }[kind]
    return document(api_version, kind, "web", namespace, **fields)


def claim(namespace, name, size, **spec):
    spec |= {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}
    return document("v1", "PersistentVolumeClaim", name, namespace, spec=spec)


def claims_of(sent, spec, pods):
    """The claims that controllers make for the pods of a workload, which have this spec."""
    templates = [
        *sent.get("spec", {}).get("volumeClaimTemplates", []),
        *(volume["ephemeral"]["volumeClaimTemplate"] for volume in spec.get("volumes", []) if "ephemeral" in volume),
    ]
    place = {"namespace": sent["metadata"]["namespace"]}
    return [
        {
            "apiVersion": "v1",
            "kind": "PersistentVolumeClaim",
            "metadata": template["metadata"] | place | {"name": f"made{index}-{number}"},
            "spec": template["spec"],
        }
        for number in range(pods)
        for index, template in enumerate(templates)
    ]


def pod_of(stored):
    """The pod that a controller makes from a stored workload."""
    holder = stored
    while "template" not in holder:
        holder = holder.get("jobTemplate") or holder["spec"]
    return document("v1", "Pod", "web", stored["metadata"]["namespace"], spec=holder["template"]["spec"])


def as_yaml(documents):
    return "".join(f"---\n{json.dumps(each)}\n" for each in documents)
