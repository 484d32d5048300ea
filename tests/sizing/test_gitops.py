"""`size --write` goes through Flux and Argo CD to the object or the patch of the right environment."""

import os
import shutil

import pytest

from tests.sizing.support import size, write
from tests.sizing.test_overrides import BEFORE, FOR_PROD, FOR_TEST, PROD, TEST, measured
from tests.sizing.test_rewrite import FROM_VALUES, OLD, chart
from tests.support import deployment, documents, needs

pytestmark = needs("helm", "kustomize")

REPOSITORY = """\
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: charts}
spec: {url: "https://charts.example.com"}
"""
RELEASE = """\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: api
spec:
  chart:
    spec: {chart: chart, sourceRef: {kind: HelmRepository, name: charts}}
"""
VALUES = """\
  values:
    resources:
      requests:
        cpu: 200m
        memory: 256Mi
      limits:
        memory: 256Mi
"""


def deployed(project):
    """The resources of the one container in each namespace."""
    found = {w["namespace"]: w["containers"][0] for w in project.json("explain")["workloads"] if w["environment"]}
    return {name: {side: container[side] for side in ("requests", "limits")} for name, container in found.items()}


def as_text(**by_namespace):
    return {
        name: {side: {resource: str(value) for resource, value in values.items()} for side, values in resources.items()}
        for name, resources in by_namespace.items()
    }


def cluster(project, name, path, more=""):
    head = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n"
    head += "metadata: {name: apps, namespace: flux-system}\n"
    spec = (
        f"spec:\n  path: {path}\n  targetNamespace: {name}\n  sourceRef: {{kind: GitRepository, name: flux-system}}\n"
    )
    project.write(f"clusters/{name}/apps.yaml", head + spec + more)


def mirrored_chart(project):
    """It is packaged, so its own values cannot be changed."""
    chart(project, f"resources: {OLD}\n", deployment(FROM_VALUES))
    os.rename(shutil.make_archive("vendor/chart", "gztar", base_dir="chart"), "vendor/chart-1.0.0.tgz")
    shutil.rmtree("chart")
    project.write(".reslint.yaml", "mirrors: {'https://charts.example.com': vendor}\n")


def two_clusters(project, release, overlay=""):
    mirrored_chart(project)
    project.write("apps/base/release.yaml", documents(REPOSITORY, release))
    project.write("apps/base/kustomization.yaml", "resources: [release.yaml]\n")
    for name in ("prod", "test"):
        project.write(f"apps/{name}/kustomization.yaml", f"resources: [../base]\n{overlay}")
        cluster(project, name, f"./apps/{name}")
    measured(project, PROD, TEST)


def test_a_release_gets_the_values_that_its_chart_had(project):
    mirrored_chart(project)
    project.write("apps/release.yaml", documents(REPOSITORY, RELEASE))
    cluster(project, "prod", "./apps")
    measured(project, PROD)
    project.commit()
    assert write(project) == []
    assert project.read("apps/release.yaml") == documents(REPOSITORY, RELEASE + VALUES)


POST_RENDERER = "  postRenderers: [{kustomize: {images: [{name: example.com/app, newTag: '2'}]}}]\n"


@pytest.mark.parametrize("more", ["", f"  values: {{resources: {OLD}}}\n", POST_RENDERER])
def test_a_release_of_two_clusters_gets_a_patch_in_each_overlay(project, more):
    two_clusters(project, RELEASE + more)
    project.commit()
    assert write(project) == []
    assert deployed(project) == as_text(prod=FOR_PROD, test=FOR_TEST)
    assert project.git("diff", "--name-only").split() == [
        f"apps/{name}/kustomization.yaml" for name in ("prod", "test")
    ]


def test_the_overlay_s_patch_of_the_release_takes_them(project):
    two_clusters(project, RELEASE, "patches: [{path: values.yaml}]\n")
    patch = RELEASE.partition("  chart:")[0]
    for name in ("prod", "test"):
        project.write(f"apps/{name}/values.yaml", patch + "  interval: 1h\n")
    project.commit()
    assert write(project) == []
    assert project.read("apps/prod/values.yaml") == patch + "  interval: 1h\n" + VALUES


def test_the_file_of_a_generated_config_map_takes_them(project):
    generator = "configMapGenerator: [{name: api, files: [values.yaml], options: {disableNameSuffixHash: true}}]\n"
    two_clusters(project, RELEASE + "  valuesFrom: [{kind: ConfigMap, name: api}]\n", generator)
    for name in ("prod", "test"):
        project.write(f"apps/{name}/values.yaml", f"team: {name}\n")
    project.commit()
    assert write(project) == []
    assert deployed(project) == as_text(prod=FOR_PROD, test=FOR_TEST)
    assert project.git("diff", "--name-only").split() == [f"apps/{name}/values.yaml" for name in ("prod", "test")]


def test_a_folder_of_two_clusters_is_patched_by_the_cluster_s_own_object(project):
    project.write("apps/api.yaml", deployment(OLD))
    project.write("apps/kustomization.yaml", "resources: [api.yaml]\n")
    for name in ("prod", "test"):
        cluster(project, name, "./apps")
    measured(project, PROD)
    project.commit()
    assert write(project) == []
    assert deployed(project) == as_text(prod=FOR_PROD, test=BEFORE)
    assert project.git("diff", "--name-only").split() == ["clusters/prod/apps.yaml"]


def test_a_variable_is_changed_where_the_cluster_sets_it(project):
    project.write(
        "apps/api.yaml", deployment(None) + "        resources:\n          requests:\n            cpu: ${CPU}\n"
    )
    for name in ("prod", "test"):
        cluster(project, name, "./apps", "  postBuild: {substitute: {CPU: 900m}}\n")
    measured(project, "prod,api,app,200m,")
    project.commit()
    assert write(project) == []
    assert "{CPU: 200m}" in project.read("clusters/prod/apps.yaml")
    assert project.git("diff", "--name-only").split() == ["clusters/prod/apps.yaml"]


def application(project, name, source):
    head = f"apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {name}}}\nspec:\n"
    project.write(f"argocd/{name}.yaml", f"{head}  destination: {{name: {name}, namespace: {name}}}\n{source}")


CHART = "repoURL: https://charts.example.com\n    chart: chart\n    targetRevision: 1.0.0\n"
SOURCES = {
    "no values": f"  source:\n    {CHART}",
    "an object": f"  source:\n    {CHART}    helm:\n      valuesObject: {{team: shop}}\n",
    "a string": f"  source:\n    {CHART}    helm:\n      values: |\n        team: shop\n",
    "several sources": f"  sources:\n  - {CHART}",
    "an overlay": "  source:\n    repoURL: https://git.example.com/shop\n    path: base\n",
}


@pytest.mark.parametrize("source", SOURCES)
def test_an_application_takes_its_own_values_or_patch(project, source):
    mirrored_chart(project)
    project.write("base/api.yaml", deployment(OLD))
    project.write("base/kustomization.yaml", "resources: [api.yaml]\n")
    for name in ("prod", "test"):
        application(project, name, SOURCES[source])
    measured(project, PROD)
    project.commit()
    assert write(project) == []
    assert deployed(project) == as_text(prod=FOR_PROD, test=BEFORE)
    assert project.git("diff", "--name-only").split() == ["argocd/prod.yaml"]


@pytest.mark.parametrize("words", [["--environment", "clusters/prod"], ["apps/prod"]])
def test_a_cluster_that_was_not_asked_about_keeps_its_numbers(project, words):
    two_clusters(project, RELEASE + f"  values: {{resources: {OLD}}}\n")
    project.commit()
    assert size(project, "--write", *words)["left"] == []
    assert project.git("diff", "--name-only").split() == ["apps/prod/kustomization.yaml"]


def test_a_fix_goes_into_the_values_of_a_release(project):
    two_clusters(project, RELEASE + "  values: {resources: {limits: {memory: 4000m}}}\n")
    project.run("check", "--fix")
    assert "4000Mi" in project.read("apps/base/release.yaml")
