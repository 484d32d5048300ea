"""Each row of the table of versions that says "ran", against whichever API server is on the PATH."""

import pytest

from reslint.kube import versions
from tests.live.objects import claim, document, pod, workload
from tests.support import needs

pytestmark = needs("kube-apiserver", "etcd")


def hpa(namespace, api_version="apps/v1", **spec):
    target = {"apiVersion": api_version, "kind": "Deployment", "name": "web"}
    spec |= {"scaleTargetRef": target, "maxReplicas": 3}
    return document("autoscaling/v2", "HorizontalPodAutoscaler", "web", namespace, spec=spec)


def with_init(namespace, **fields):
    return pod(namespace, [{}], initContainers=[{"name": "setup", "image": "setup", **fields}])


def is_taken(stored):
    return stored is not None


def is_refused(stored):
    return stored is None


def keeps(field):
    return lambda stored: stored is not None and field in stored["spec"]


BAD_RESIZE = {"resizePolicy": [{"resourceName": "cpu", "restartPolicy": "Sometimes"}]}
ABOVE_LIMIT = {"resources": {"requests": {"cpu": 2}, "limits": {"cpu": 1}}}
SCOPED = {"scopes": ["VolumeAttributesClass"], "hard": {"requests.storage": "1Gi"}}
# For each row: an object, and what the server does with it once it has the feature.
PROBES = {
    "RESIZE_POLICY": (lambda ns: pod(ns, [BAD_RESIZE]), is_refused),
    "VOLUME_ATTRIBUTES_SCOPE": (lambda ns: document("v1", "ResourceQuota", "disk", ns, spec=SCOPED), is_taken),
    "HPA_TOLERANCE_FIELD": (lambda ns: hpa(ns, behavior={"scaleUp": {"tolerance": "50m"}}), is_taken),
    "POD_LEVEL_RESOURCES": (lambda ns: pod(ns, [{}], resources={"limits": {"cpu": 1}}), keeps("resources")),
    "STATEFUL_SET_VALIDATION": (lambda ns: workload("StatefulSet", ns, pod(ns, [ABOVE_LIMIT])["spec"]), is_refused),
    "OTHER_RESTART_POLICIES_DROPPED": (lambda ns: with_init(ns, restartPolicy="Never"), is_taken),
    "HPA_TARGET_API_VERSION": (lambda ns: hpa(ns, api_version="v1"), is_refused),
    "VOLUME_ATTRIBUTES_CLASS": (
        lambda ns: claim(ns, "data", "1Gi", volumeAttributesClassName="fast"),
        keeps("volumeAttributesClassName"),
    ),
}


def test_every_row_that_says_so_is_run():
    rows = {name: row for name, row in vars(versions).items() if isinstance(row, versions.Feature)}
    assert {name for name, row in rows.items() if row.evidence == "ran"} == set(PROBES)


@pytest.mark.parametrize("name", PROBES)
def test_the_server_has_the_feature_when_the_table_says_so(server, namespace, name):
    make, shows_feature = PROBES[name]
    reply = server.create(make(namespace), dry_run=True)
    assert shows_feature(reply.stored) == getattr(versions, name).is_in(server.version()), reply.message
