import pytest

from tests.checks.support import check, hpa, keda, only, rules, seen, vpa, workload
from tests.support import documents, needs

QUEUE = "type: kafka, metadata: {topic: mail}"
MISSING, CONFLICT, REPLICAS = "autoscaler-target-missing", "conflicting-autoscalers", "replicas-with-autoscaler"


@pytest.mark.parametrize(
    ("texts", "marked", "advice"),
    [
        ([workload(kind="StatefulSet"), hpa()], "Deployment", "write `kind: StatefulSet`"),
        ([workload(kind="Rollout"), keda(QUEUE)], "scaleTargetRef", "write `kind: Rollout`"),
        ([workload(kind="DaemonSet"), vpa()], "Deployment", "write `kind: DaemonSet`"),
        ([hpa(kind="Statefulset")], "Statefulset", "write `StatefulSet`"),
        ([hpa(kind="Deploymnet")], "Deploymnet", "write `Deployment`"),
        ([hpa(kind="DaemonSet")], "DaemonSet", "remove the autoscaler"),
        ([workload(), hpa().replace("apps/v1", "extensions/v1beta1")], "extensions/v1beta1", "apps/v1"),
        ([workload(kind="Rollout"), hpa(kind="Rollout").replace("argoproj.io", "apps")], "apps/v1alpha1", "Rollout"),
    ],
)
def test_a_target_that_cannot_be_found(project, texts, marked, advice):
    found = only(project, *texts)
    assert (found.rule, found.level, found.marked) == (MISSING, "error", marked)
    assert advice in found.help


@pytest.mark.parametrize(
    "texts",
    [
        [hpa()],
        [workload(name="other"), hpa()],
        [workload(kind="Job"), hpa()],
        [workload(kind="StatefulSet"), workload(), hpa()],
        [workload(kind="StatefulSet", namespace="a"), hpa(namespace="b")],
        [workload(), hpa(kind="deployment")],
        [workload(), hpa(kind="Deployments").replace("apps/v1", "example.com/v1")],
        [workload(), hpa(kind="${KIND}")],
    ],
)
def test_plain_files_may_keep_the_target_elsewhere(project, texts):
    assert rules(project, *texts) == []


def test_a_kind_in_lower_case_meets_its_workload(project):
    assert rules(project, workload("{limits: {memory: 1Gi}}"), hpa(kind="deployment")) == ["hpa-missing-request"]


def test_the_right_kind_in_another_folder_counts(project):
    project.write("a/app.yaml", documents(workload(kind="StatefulSet", namespace="shop"), hpa(namespace="shop")))
    project.write("b/app.yaml", workload(namespace="shop"))
    project.commit()
    assert project.rules() == project.rules("a/app.yaml") == []


@needs("kustomize")
@pytest.mark.parametrize(
    ("texts", "help"),
    [
        ([workload(name="api-v2"), hpa()], "write `api-v2`"),
        ([workload(), hpa()], None),
        ([hpa()], None),
    ],
)
def test_an_absent_name_is_a_warning_in_a_render(project, texts, help):
    project.write("kustomization.yaml", "resources: [app.yaml]")
    found = [(one.rule, one.level, one.marked, one.help) for one in check(project, *texts)]
    assert found == ([(MISSING, "warning", "api", help)] if help else [])


@pytest.mark.parametrize("target", [[workload()], []])
@pytest.mark.parametrize(
    ("second", "outcome"), [(hpa(name="second"), "AmbiguousSelector"), (keda(QUEUE), "KEDA refuses")]
)
def test_two_on_one_workload(project, target, second, outcome):
    found = only(project, *target, hpa(name="first"), second)
    assert (found.rule, found.level, found.related) == (CONFLICT, "error", [("the other autoscaler", "first")])
    assert outcome in found.message


@pytest.mark.parametrize(
    "texts",
    [
        [hpa(), vpa("updatePolicy: {updateMode: 'Off'}")],
        [hpa(), hpa(name="second", target="other")],
        [hpa(name="keda-hpa-scaler"), keda(QUEUE)],
        [hpa(name="old"), keda(QUEUE, "advanced: {horizontalPodAutoscalerConfig: {name: old}}")],
    ],
)
def test_no_rivals(project, texts):
    assert rules(project, workload(), *texts) == []


def test_naming_either_file_finds_the_conflict(project):
    for name, text in (("app", workload), ("first", hpa), ("second", hpa)):
        project.write(f"{name}.yaml", text(namespace="shop", **({"name": name} if text is hpa else {})))
    project.commit()
    assert project.found("first.yaml") == project.found("second.yaml") == [f"{CONFLICT}@second.yaml:3"]


@pytest.mark.parametrize(
    ("replicas", "scaler", "level"),
    [
        (1, hpa("minReplicas: 2"), "warning"),
        (6, hpa(), "warning"),
        (2, hpa("minReplicas: 2"), "note"),
        (5, hpa(), "note"),
        (0, hpa(), None),
        (5, hpa("minReplicas: 5"), None),
        ("${COUNT}", hpa("minReplicas: 2"), None),
        (0, keda(QUEUE), "warning"),
        (0, keda(QUEUE, "minReplicaCount: 2\nidleReplicaCount: 0"), "note"),
    ],
)
def test_replicas_beside_an_autoscaler(project, replicas, scaler, level):
    project.write("app.yaml", documents(workload(own=f"replicas: {replicas}"), scaler))
    found = [(one.rule, one.level, one.line) for one in seen(project)]
    assert found == ([(REPLICAS, level, 5)] if level else [])


@needs("helm")
@pytest.mark.parametrize(
    ("name", "target", "is_missing"),
    [
        ("{{ .Release.Name }}-shop-web", "shop-web", False),
        ("{{ .Release.Name }}-web", "till-web", False),
        ("{{ .Release.Name }}-web", "web", True),
        ("{{ .Release.Name }}-web", "{{ .Release.Name }}", True),
    ],
)
def test_a_name_that_depends_on_the_release(project, name, target, is_missing):
    project.write("Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}")
    project.write("templates/app.yaml", documents(workload(name=f"'{name}'"), hpa(target=f"'{target}'")))
    assert project.rules() == [MISSING] * is_missing


@needs("helm")
def test_a_chart_that_asks_for_the_kind_gets_the_current_version(project):
    version = '{{ ternary "v2" "v2beta2" (.Capabilities.APIVersions.Has "autoscaling/v2/HorizontalPodAutoscaler") }}'
    project.write("Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}")
    project.write("templates/app.yaml", documents(workload(), hpa(version=version)))
    assert project.rules() == []


def test_autoscalers_from_other_folders_may_be_alternatives(project):
    project.write("app/app.yaml", workload(own="replicas: 2", namespace="shop"))
    for name in ("first", "second"):
        project.write(f"{name}/hpa.yaml", hpa(name=name, namespace="shop"))
    assert [(one.rule, one.level) for one in seen(project)] == [(CONFLICT, "note")]


@pytest.mark.parametrize(
    ("ignored", "option", "levels"),
    [
        ("/spec/replicas", "RespectIgnoreDifferences=true", []),
        ("/spec/replicas", "CreateNamespace=true", ["note"]),
        ("/spec/paused", "RespectIgnoreDifferences=true", ["warning"]),
    ],
)
def test_argo_cd_may_ignore_the_count(project, ignored, option, levels):
    project.write("shop/app.yaml", documents(workload(own="replicas: 1"), hpa("minReplicas: 2")))
    project.write(
        "application.yaml",
        f"""
        apiVersion: argoproj.io/v1alpha1
        kind: Application
        metadata: {{name: shop}}
        spec:
          destination: {{name: prod, namespace: shop}}
          source: {{repoURL: "https://example.com/shop.git", path: shop}}
          ignoreDifferences: [{{group: apps, kind: Deployment, jsonPointers: [{ignored}]}}]
          syncPolicy: {{syncOptions: [{option}]}}
        """,
    )
    assert [(one.rule, one.level) for one in seen(project)] == [(REPLICAS, level) for level in levels]
