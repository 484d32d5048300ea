"""Complete pod templates get every rule, and any other block of requests and limits gets the value rules."""

import json

import pytest

from reslint.manifest.kinds import BUILT_IN, WORKLOAD_KINDS
from tests.support import documents, quota

SMALL = {"limits": {"memory": "400m"}}
SIZED = {"requests": {"cpu": "1", "memory": "1Gi"}, "limits": {"memory": "1Gi"}}


def template(resources=None):
    container = {"name": "app", "image": "example.com/app:1"} | ({"resources": resources} if resources else {})
    return {"spec": {"containers": [container]}}


def manifest(kind, fields):
    """`kind` is "group/Kind". `fields` are dotted paths below `spec`, where `key[]` is a list of one item."""
    spec = {}
    for path, value in fields.items():
        *parents, key = path.split(".")
        holder = spec
        for step in parents:
            holder = holder.setdefault(step[:-2], [{}])[0] if step.endswith("[]") else holder.setdefault(step, {})
        holder[key] = value
    group, _, name = kind.partition("/")
    version = f"{group}/v1".lstrip("/")
    return json.dumps({"apiVersion": version, "kind": name, "metadata": {"name": "a"}, "spec": spec}, indent=1) + "\n"


def ray(kind, cluster=""):
    group = f"{cluster}workerGroupSpecs[]"
    counts = {f"{group}.{key}": value for key, value in {"groupName": "a", "replicas": 2, "maxReplicas": 5}.items()}
    return [
        (f"ray.io/{kind}", f"{cluster}headGroupSpec.template", {}, (1, 1, 1)),
        (f"ray.io/{kind}", f"{group}.template", counts | {f"{group}.numOfHosts": 2}, (4, 4, 4)),
        (f"ray.io/{kind}", f"{group}.template", counts | {f"{cluster}enableInTreeAutoscaling": True}, (2, 5, 5)),
        (f"ray.io/{kind}", f"{group}.template", counts | {"suspend": True}, (0, 0, 0)),
    ]


def workers(**fields):
    return {f"workerGroupSpecs[].{key}": value for key, value in {"groupName": "a", **fields}.items()}


FOUR = {"replicas": 4}
ROUTED = {"strategy.canary.trafficRouting.nginx.stableIngress": "a"}
JOB = "replicatedJobs[]"
LWS, GROUPS = "leaderworkerset.x-k8s.io/LeaderWorkerSet", {"replicas": 2, "leaderWorkerTemplate.size": 4}
ROLES = {"PyTorchJob": "pytorch", "TFJob": "tf", "MPIJob": "mpi", "XGBoostJob": "xgb"}
ROLES |= {"PaddleJob": "paddle", "JAXJob": "jax"}
# The kind, where its template is, other fields, and its pods: at rest, scaled up, and in a rollout on top of that.
COMPLETE = [
    ("argoproj.io/Rollout", "template", FOUR | {"strategy.canary": {}}, (4, 4, 5)),
    ("argoproj.io/Rollout", "template", FOUR | {"strategy.canary.maxSurge": 2}, (4, 4, 6)),
    ("argoproj.io/Rollout", "template", FOUR | {"strategy.blueGreen.activeService": "a"}, (4, 4, 8)),
    ("argoproj.io/Rollout", "template", FOUR | ROUTED, (4, 4, 8)),
    ("argoproj.io/Rollout", "template", FOUR | ROUTED | {"strategy.canary.dynamicStableScale": True}, (4, 4, 5)),
    ("apps.openshift.io/DeploymentConfig", "template", FOUR, (4, 4, 5)),
    ("/DeploymentConfig", "template", FOUR | {"strategy.type": "Recreate"}, (4, 4, 4)),
    ("keda.sh/ScaledJob", "jobTargetRef.template", {}, (0, 100, 100)),
    (
        "keda.sh/ScaledJob",
        "jobTargetRef.template",
        {"minReplicaCount": 1, "maxReplicaCount": 5, "jobTargetRef.parallelism": 2},
        (2, 10, 10),
    ),
    ("apps.kruise.io/CloneSet", "template", FOUR | {"updateStrategy.maxSurge": "50%"}, (4, 4, 6)),
    ("apps.kruise.io/StatefulSet", "template", FOUR, (4, 4, 4)),
    ("apps.kruise.io/DaemonSet", "template", {}, (7, 7, 7)),
    ("apps.kruise.io/BroadcastJob", "template", {}, (7, 7, 7)),
    ("apps.kruise.io/AdvancedCronJob", "template.broadcastJobTemplate.spec.template", {}, (7, 7, 7)),
    (
        "apps.kruise.io/AdvancedCronJob",
        "template.jobTemplate.spec.template",
        {"template.jobTemplate.spec.parallelism": 3},
        (3, 3, 3),
    ),
    *(
        ("apps.kruise.io/UnitedDeployment", f"template.{name}Template.spec.template", FOUR, (4, 4, 4))
        for name in ("cloneSet", "advancedStatefulSet", "statefulSet", "deployment")
    ),
    *ray("RayCluster"),
    *ray("RayJob", "rayClusterSpec."),
    *ray("RayCronJob", "jobTemplate.rayClusterSpec."),
    ("ray.io/RayCronJob", "jobTemplate.submitterPodTemplate", {}, (1, 1, 1)),
    *ray("RayService", "rayClusterConfig."),
    ("ray.io/RayJob", "submitterPodTemplate", {}, (1, 1, 1)),
    ("ray.io/RayCluster", "workerGroupSpecs[].template", workers(minReplicas=3, maxReplicas=5), (3, 3, 3)),
    ("ray.io/RayCluster", "workerGroupSpecs[].template", workers(replicas=9, maxReplicas=5), (5, 5, 5)),
    ("ray.io/RayCluster", "workerGroupSpecs[].template", workers(replicas=2, suspend=True), (0, 0, 0)),
    *(
        (f"kubeflow.org/{kind}", f"{x}ReplicaSpecs.Worker.template", {f"{x}ReplicaSpecs.Worker.replicas": 3}, (3, 3, 3))
        for kind, x in ROLES.items()
    ),
    ("kubeflow.org/Notebook", "template", {}, (1, 1, 1)),
    (
        "jobset.x-k8s.io/JobSet",
        f"{JOB}.template.spec.template",
        {f"{JOB}.replicas": 2, f"{JOB}.template.spec.parallelism": 3},
        (6, 6, 6),
    ),
    (
        "jobset.x-k8s.io/JobSet",
        f"{JOB}.template.spec.template",
        {f"{JOB}.replicas": 2, f"{JOB}.template.spec.parallelism": 3, f"{JOB}.template.spec.completions": 1},
        (2, 2, 2),
    ),
    ("jobset.x-k8s.io/JobSet", f"{JOB}.template.spec.template", {"suspend": True}, (0, 0, 0)),
    (
        LWS,
        "leaderWorkerTemplate.workerTemplate",
        GROUPS | {"rolloutStrategy.rollingUpdateConfiguration.maxSurge": "10%"},
        (8, 8, 12),
    ),
    (LWS, "leaderWorkerTemplate.leaderTemplate", GROUPS, (2, 2, 2)),
    (LWS, "leaderWorkerTemplate.workerTemplate", GROUPS, (8, 8, 8)),
]

CONTAINER, BLOCK = "containers[].resources", "resources"
POD = f"spec.{CONTAINER}"
WORKFLOW = [
    f"{top}.{place}.resources"
    for top in ("templates[]", "templateDefaults")
    for place in ("container", "script", "initContainers[]", "sidecars[]", "containerSet.containers[]")
]
PARTIAL = {
    "argoproj.io/Workflow WorkflowTemplate": WORKFLOW,
    "argoproj.io/CronWorkflow": ["workflowSpec.templates[].container.resources"],
    "serving.knative.dev/Service Configuration": [f"template.{POD}"],
    "apps.openshift.io/DeploymentConfig": ["strategy.resources"],
    "apps.kruise.io/SidecarSet": [CONTAINER, "initContainers[].resources"],
    "tekton.dev/Task": ["steps[].computeResources", "stepTemplate.computeResources", "sidecars[].resources"],
    "tekton.dev/Pipeline": [f"{key}[].taskSpec.steps[].computeResources" for key in ("tasks", "finally")],
    "tekton.dev/TaskRun": ["computeResources", "stepSpecs[].computeResources", "sidecarSpecs[].computeResources"],
    "tekton.dev/PipelineRun": ["taskRunSpecs[].computeResources"],
    "monitoring.coreos.com/Prometheus PrometheusAgent Alertmanager ThanosRuler": [BLOCK, CONTAINER, "thanos.resources"],
    "kafka.strimzi.io/Kafka": ["entityOperator.topicOperator.resources", "cruiseControl.resources", "kafka.resources"],
    "kafka.strimzi.io/KafkaNodePool KafkaConnect KafkaBridge KafkaMirrorMaker2": [BLOCK, "build.resources"],
    "postgresql.cnpg.io/Cluster": [BLOCK],
    "postgresql.cnpg.io/Pooler": [f"template.{POD}"],
    "elasticsearch.k8s.elastic.co/Elasticsearch": [f"nodeSets[].podTemplate.{POD}"],
    "kibana.k8s.elastic.co/Kibana": [f"podTemplate.{POD}"],
    "beat.k8s.elastic.co/Beat": [f"daemonSet.podTemplate.{POD}", f"deployment.podTemplate.{POD}"],
    "ray.io/RayCluster": ["autoscalerOptions.resources"],
    "trainer.kubeflow.org/TrainJob": ["trainer.resourcesPerNode"],
    "trainer.kubeflow.org/TrainingRuntime": [f"template.spec.{JOB}.template.spec.template.{POD}"],
    "sparkoperator.k8s.io/SparkApplication": ["driver.sidecars[].resources", f"executor.template.{POD}"],
    "sparkoperator.k8s.io/ScheduledSparkApplication": ["template.driver.initContainers[].resources"],
    "flink.apache.org/FlinkDeployment": [f"podTemplate.{POD}", f"taskManager.podTemplate.{POD}"],
    "example.com/StatefulSet Deployment": [f"template.{POD}"],
}


def test_every_custom_kind_of_the_table_is_tested():
    custom = {f"{kind.group}/{kind.kind}" for kind in WORKLOAD_KINDS if kind.group != BUILT_IN}
    assert custom == {row[0] for row in COMPLETE}


@pytest.mark.parametrize(("kind", "path", "fields", "pods"), COMPLETE)
def test_a_complete_template(project, kind, path, fields, pods):
    project.write("a.json", manifest(kind, fields | {path: template()}))
    assert project.rules() == ["missing-requests"]
    project.write("a.json", manifest(kind, fields | {path: template(SIZED)}))
    assert project.rules() == []
    [workload] = project.json("budget", "--nodes", "7")["namespaces"][0]["workloads"]
    assert workload["pods"] == dict(zip(("steady", "autoscaled", "peak"), pods, strict=True))
    assert project.json("explain")["workloads"][0]["requests"] == SIZED["requests"]


def test_a_leader_is_one_of_its_group(project):
    templates = {f"leaderWorkerTemplate.{role}Template": template(SIZED) for role in ("leader", "worker")}
    project.write("a.json", manifest(LWS, GROUPS | templates))
    workloads = project.json("budget")["namespaces"][0]["workloads"]
    assert {one["name"]: one["pods"]["steady"] for one in workloads} == {"a/leader": 2, "a/worker": 6}


def test_a_blue_green_rollout_needs_room_for_all_its_new_pods(project):
    rollout = manifest("argoproj.io/Rollout", FOUR | {"strategy.blueGreen": {}, "template": template(SIZED)})
    assert project.rules("-", stdin=documents(rollout, quota("pods: 7"))) == ["rollout-blocked-by-quota"]
    assert project.rules("-", stdin=documents(rollout, quota("pods: 8"))) == []


@pytest.mark.parametrize(("kinds", "paths"), PARTIAL.items())
def test_a_partial_template_gets_the_value_rules_once(project, kinds, paths):
    group, _, names = kinds.partition("/")
    blocks = {
        "wrong-unit": SMALL,
        "invalid-quantity": {"limits": {"memory": "1GB"}},
        "request-exceeds-limit": {"requests": {"cpu": "2"}, "limits": {"cpu": "1"}},
        None: {"requests": {"cpu": "1"}},
    }
    for kind in names.split():
        for rule, block in blocks.items():
            project.write("a.json", manifest(f"{group}/{kind}", dict.fromkeys(paths, block)))
            assert [found for found in project.rules() if found in blocks] == ([rule] * len(paths) if rule else [])


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("sparkoperator.k8s.io/SparkApplication", {"driver.memory": "512m", "executor.memoryOverhead": "512m"}),
        ("flink.apache.org/FlinkDeployment", {"jobManager.resource": {"cpu": 1, "memory": "2048m"}}),
        ("kyverno.io/ClusterPolicy", {"rules[].validate.pattern.resources.limits": {"memory": "?*", "cpu": "<=2"}}),
        ("constraints.gatekeeper.sh/K8sLimits", {"parameters.resources.limits.memory": "any"}),
        ("apiextensions.k8s.io/CustomResourceDefinition", {"versions[].resources": SMALL}),
        ("argoproj.io/Rollout", FOUR | {"workloadRef": {"kind": "Deployment", "name": "a"}}),
        ("ray.io/RayCluster", workers(resources={"CPU": "1", "memory": "512m"})),
        ("postgresql.cnpg.io/Cluster", {"volumeClaimTemplates[].spec.resources.requests.storage": "1Gi"}),
        ("helm.toolkit.fluxcd.io/HelmRelease", {"values.resources.limits": {"memory": 512, "cpu": None}}),
    ],
)
def test_what_only_looks_like_a_mistake(project, kind, fields):
    project.write("a.json", manifest(kind, fields))
    assert project.rules() == []


@pytest.mark.parametrize("value", ["{{inputs.parameters.memory}}", "$(params.memory)", "${MEMORY}"])
def test_a_placeholder_is_no_error(project, value):
    project.write("a.json", manifest("argoproj.io/Workflow", {WORKFLOW[0]: {"limits": {"memory": value}}}))
    assert project.run("check").code == 0


@pytest.mark.parametrize("written", ["|\n    {}", ">-\n    {}", "'{}'"])
def test_yaml_in_a_string_is_checked_where_it_stands(project, written):
    patch = written.format(json.dumps({"containers": [{"name": "main", "resources": SMALL}]}))
    project.write("a.yaml", f"apiVersion: argoproj.io/v1alpha1\nkind: Workflow\nspec:\n  podSpecPatch: {patch}\n")
    [finding] = project.findings()
    assert project.marked(finding["location"]).strip('"') == "400m"


def test_the_config_adds_a_kind(project):
    project.write("a.json", manifest("example.com/Fleet", {"pools[].size": 3, "pools[].pod": template()}))
    assert project.rules() == []
    project.write(
        ".reslint.yaml",
        """
        workload-kinds:
        - group: example.com
          kind: Fleet
          templates:
          - {path: spec.pools.*.pod, replicas: spec.pools.*.size}
        """,
    )
    assert project.rules() == ["missing-requests"]
    assert project.json("budget")["namespaces"][0]["steady"]["pods"] == "3"


@pytest.mark.parametrize(("version", "rules"), [("apps/v1", []), ("extensions/v1beta1", ["missing-requests"])])
def test_a_missing_selector_marks_a_patch_only_where_the_version_needs_one(project, version, rules):
    spec = "spec: {template: {spec: {containers: [{name: app, image: <image>}]}}}"
    assert project.rules("-", stdin=f"apiVersion: {version}\nkind: DaemonSet\nmetadata: {{name: a}}\n{spec}\n") == rules
