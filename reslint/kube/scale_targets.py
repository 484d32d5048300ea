"""The kinds that a horizontal autoscaler can scale, and how its controller finds one."""

# Each kind that has a `scale` subresource, and its API group.
SCALABLE_KINDS = {
    "Deployment": "apps",
    "StatefulSet": "apps",
    "ReplicaSet": "apps",
    "ReplicationController": "",
    "Rollout": "argoproj.io",
    "DeploymentConfig": "apps.openshift.io",
    "CloneSet": "apps.kruise.io",
}
# The built-in workloads that have none. A VerticalPodAutoscaler can target all of them but a Pod.
UNSCALABLE_KINDS = ("DaemonSet", "Job", "CronJob", "Pod")
_BY_LOWER_CASE = {kind.lower(): kind for kind in (*SCALABLE_KINDS, *UNSCALABLE_KINDS)}


def resolved_kind(written: str) -> str:
    """A kind is found as it is spelt or all in lower case, and in no other way (client-go, restmapper/discovery.go)."""
    return _BY_LOWER_CASE.get(written, written)
