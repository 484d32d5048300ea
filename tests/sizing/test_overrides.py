"""Where a line is shared, `size --write` gives the overlay or the release a value of its own."""

import subprocess

import pytest

from reslint.manifest.nodes import to_data
from reslint.manifest.parse import parse_file
from tests.sizing.support import with_container, write
from tests.sizing.test_rewrite import FROM_VALUES, OLD, chart, overlays
from tests.support import deployment, documents, needs, quota

PROD, TEST = "prod,api,app,200m,200Mi", "test,api,app,50m,100Mi"
BEFORE = {"requests": {"cpu": 1, "memory": "1Gi"}, "limits": {"memory": "2Gi"}}
FOR_PROD = {"requests": {"cpu": "200m", "memory": "256Mi"}, "limits": {"memory": "256Mi"}}
FOR_TEST = {"requests": {"cpu": "50m", "memory": "128Mi"}, "limits": {"memory": "128Mi"}}
HEAD = "namespace: prod\nresources: [../base]\n"
PATCH = """\
patches:
- target:
    kind: Deployment
    name: api
  patch: |-
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: api
    spec:
      template:
        spec:
          containers:
          - name: app
            resources:
              requests:
                cpu: 200m
                memory: 256Mi
              limits:
                memory: 256Mi
"""


def output_of(*command):
    """The containers of each workload that the real tool prints."""
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    objects = [to_data(parsed.root) for parsed in parse_file(text, "") if parsed.root]
    return [one["spec"]["template"]["spec"] for one in objects if "template" in one.get("spec", {})]


def built(folder):
    return [
        container.get("resources") for pod in output_of("kustomize", "build", folder) for container in pod["containers"]
    ]


def templated(*files):
    pods = output_of("helm", "template", "chart", *(f"--values={file}" for file in files))
    return [container["resources"] for pod in pods for container in pod["containers"]]


def measured(project, *rows):
    project.write("usage.csv", "\n".join(["namespace,workload,container,cpu,memory", *rows]))


@needs("kustomize")
def test_two_overlays_that_need_different_numbers_get_a_patch_each(project):
    overlays(project, PROD, TEST)
    assert write(project) == []
    assert (built("prod"), built("test")) == ([FOR_PROD], [FOR_TEST])
    assert project.read("base/app.yaml") == deployment(OLD)
    assert project.read("prod/kustomization.yaml") == HEAD + PATCH


@needs("kustomize")
def test_later_numbers_go_into_the_same_patch(project):
    overlays(project, "prod,api,app,900m,")
    assert write(project) == []
    measured(project, PROD)
    assert write(project) == []
    assert project.read("prod/kustomization.yaml") == HEAD + PATCH


@needs("kustomize")
@pytest.mark.parametrize("in_git", [True, False])
def test_an_overlay_that_was_not_named_keeps_its_numbers(project, in_git):
    overlays(project, PROD)
    if in_git:
        project.commit()
    assert write(project, "prod") == []
    assert (built("prod"), built("test")) == ([FOR_PROD], [BEFORE])


REPLICAS = '{"op": "replace", "path": "/spec/replicas", "value": 2}'
KUSTOMIZATIONS = {
    "prefix": f"{HEAD}namePrefix: prod-\n# The end.",
    "empty list": f"{HEAD}patches: []\n",
    "no list": f"{HEAD}patches:\nimages: []\n",
    "indented list": f"patches:\n  - target: {{kind: Deployment}}\n    patch: |\n      - {REPLICAS}\n\n# Why.\n{HEAD}",
    "flow list": f"{HEAD}patches: [{{target: {{kind: Deployment}}, patch: '[{REPLICAS}]'}}]\n",
    "JSON": '{"namespace": "prod", "resources": ["../base"]}',
    "CRLF": HEAD.replace("\n", "\r\n"),
}


@needs("kustomize")
@pytest.mark.parametrize("style", KUSTOMIZATIONS)
def test_the_styles_of_a_kustomization(project, style):
    overlays(project, PROD, PROD.replace("api", "prod-api"))
    project.write("prod/kustomization.yaml", KUSTOMIZATIONS[style])
    assert write(project) == []
    assert (built("prod"), built("test")) == ([FOR_PROD], [BEFORE])


@needs("kustomize")
def test_the_overlay_s_own_patch_takes_what_the_base_had(project):
    overlays(project, PROD)
    project.write("prod/kustomization.yaml", f"{HEAD}patches: [{{path: api.yaml}}]\n")
    project.write("prod/api.yaml", with_container("resources:\n  requests:\n    memory: 2Gi  # Why."))
    assert write(project) == []
    after = "resources:\n  requests:\n    memory: 256Mi  # Why.\n    cpu: 200m\n  limits:\n    memory: 256Mi"
    assert project.read("prod/api.yaml") == with_container(after)


@needs("kustomize")
def test_a_json_patch_keeps_what_it_sets(project):
    overlays(project, PROD)
    path = "/spec/template/spec/containers/0/resources/limits/memory"
    entry = f"patches:\n- target: {{kind: Deployment}}\n  patch: |\n    - {{op: replace, path: {path}, value: 3Gi}}\n"
    project.write("prod/kustomization.yaml", HEAD + entry)
    assert write(project) == []
    assert built("prod") == [FOR_PROD]
    assert "3Gi" not in project.read("prod/kustomization.yaml")


@needs("kustomize")
@pytest.mark.parametrize("kind", ["apps/v1\nkind: Deployment", "argoproj.io/v1alpha1\nkind: Rollout"])
def test_the_other_containers_and_their_order_stay(project, kind):
    overlays(project, "prod,api,log,200m,200Mi")
    project.write(
        "base/app.yaml",
        deployment(OLD).replace("apps/v1\nkind: Deployment", kind) + "      - {name: log, image: log}\n",
    )
    assert write(project) == []
    assert (built("prod"), built("test")) == ([BEFORE, FOR_PROD], [BEFORE, None])


@needs("kustomize")
def test_one_overlay_s_quota_does_not_hold_back_the_other(project):
    overlays(project, "prod,api,app,3000m,", "test,api,app,3000m,")
    project.write("test/quota.yaml", quota("requests.cpu: 2"))
    project.write("test/kustomization.yaml", "namespace: test\nresources: [../base, quota.yaml]\n")
    assert ["quota-exceeded" in reason for reason in write(project)] == [True]
    assert [str(built(name)[0]["requests"]["cpu"]) for name in ("prod", "test")] == ["3", "1"]


CONFIG = """\
environments:
  prod: {namespace: prod, charts: [{chart: chart, values: [common.yaml, prod.yaml]}]}
  test: {namespace: test, charts: [{chart: chart, values: [common.yaml, test.yaml]}]}
"""


@needs("helm")
@pytest.mark.parametrize(
    "values", ["", "# Nothing yet.", "{}\n", "replicas: 2\n", "api:\n  resources:\n    limits: {memory: 3Gi}\n"]
)
def test_each_environment_s_values_file(project, values):
    chart(project, f"api:\n  resources: {OLD}\n", deployment(FROM_VALUES.replace(".resources", ".api.resources")))
    project.write(".reslint.yaml", CONFIG)
    for name, text in {"common.yaml": "team: shop\n", "prod.yaml": values, "test.yaml": "a: b\n"}.items():
        project.write(name, text)
    measured(project, PROD, TEST)
    assert write(project) == []
    assert (templated(), templated("prod.yaml"), templated("test.yaml")) == ([BEFORE], [FOR_PROD], [FOR_TEST])
    assert project.read("common.yaml") == "team: shop\n"


@needs("helm")
def test_no_values_file_can_part_two_containers_of_one_block(project):
    chart(project, f"resources: {OLD}\n", documents(deployment(FROM_VALUES), deployment(FROM_VALUES, name="web")))
    project.write(".reslint.yaml", CONFIG)
    for name in ("common.yaml", "prod.yaml", "test.yaml"):
        project.write(name, "a: b\n")
    measured(project, PROD)
    assert ["it is shared" in reason for reason in write(project)] == [True, True]
    assert project.read("prod.yaml") == "a: b\n"
