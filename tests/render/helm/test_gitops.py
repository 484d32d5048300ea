"""Argo CD and Flux objects that name a chart of the same repository."""

import pytest

from tests.render.support import TOO_SMALL, chart, places
from tests.support import HEALTHY, needs

pytestmark = needs("helm")
SMALL_LIMIT = "resources: {limits: {memory: 64Mi}}"


def application(helm, source="path: charts/app"):
    """`helm` starts on line 9."""
    return (
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: shop}\nspec:\n"
        f"  destination: {{namespace: shop}}\n  source:\n    {source}\n    helm:\n      {helm}\n"
    )


def helm_release(spec, chart="chart: ./charts/app, sourceRef: {kind: GitRepository, name: here}"):
    """`spec` starts on line 5."""
    head = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: shop, namespace: shop}\n"
    return f"{head}spec:\n  {spec}\n" + (f"  chart: {{spec: {{{chart}}}}}\n" if chart else "")


@pytest.fixture(autouse=True)
def _chart(project):
    chart(project, folder="charts/app")
    project.write("envs/small.yaml", SMALL_LIMIT)
    project.commit()


@pytest.mark.parametrize(
    ("manifest", "where"),
    [
        (application(f"valuesObject: {{{SMALL_LIMIT}}}"), "shop.yaml:9"),
        (application(f"values: |\n        {SMALL_LIMIT}"), "shop.yaml:10"),
        (application(f"values: '{SMALL_LIMIT}'"), "shop.yaml:9"),
        (application("parameters: [{name: resources.limits.memory, value: 64Mi}]"), "shop.yaml:9"),
        (application("valueFiles: [../../envs/small.yaml]"), "envs/small.yaml:1"),
        (application("valueFiles: [/envs/small.yaml]"), "envs/small.yaml:1"),
        (application("{valueFiles: [no.yaml, /envs/small.yaml], ignoreMissingValueFiles: true}"), "envs/small.yaml:1"),
        (helm_release(f"values: {{{SMALL_LIMIT}}}"), "shop.yaml:5"),
        (
            helm_release("valuesFrom: [{kind: ConfigMap, name: sizes}]") + "---\napiVersion: v1\nkind: ConfigMap\n"
            f"metadata: {{name: sizes}}\ndata:\n  values.yaml: |\n    {SMALL_LIMIT}\n",
            "shop.yaml:13",
        ),
    ],
)
def test_values_are_rendered_with_the_chart(project, manifest, where):
    project.write("shop.yaml", manifest)
    expected = [f"request-exceeds-limit@{where}:64Mi"]
    assert places(project) == places(project, where.partition(":")[0]) == expected
    [workload] = project.json("explain", "shop.yaml")["workloads"]
    assert (workload["unit"], workload["namespace"]) == ("charts/app:shop.yaml", "shop")


def test_inline_values_beat_files(project):
    project.write(
        "shop.yaml", application(f"{{valueFiles: [/envs/small.yaml], valuesObject: {{resources: {HEALTHY}}}}}")
    )
    assert places(project) == []


def test_a_bad_quantity_is_reported_once(project):
    project.write("shop.yaml", application(f"valuesObject: {{resources: {TOO_SMALL}}}"))
    assert places(project) == ["wrong-unit@shop.yaml:9:400m"]


def test_a_missing_values_file(project):
    project.write("shop.yaml", application("valueFiles: [gone.yaml]"))
    assert places(project) == ["not-checked@shop.yaml:9:gone.yaml"]


def test_a_remote_chart_gets_only_the_value_rules(project):
    remote = "chart: charts/app, sourceRef: {kind: HelmRepository, name: theirs}"
    project.write("a.yaml", helm_release(f"values: {{{SMALL_LIMIT}}}", remote))
    project.write("b.yaml", application(f"values: |\n        resources: {TOO_SMALL}", "chart: app"))
    assert places(project) == ["not-rendered@a.yaml:3:shop", "wrong-unit@b.yaml:10:400m"]


def test_values_from_a_secret_make_absence_an_assumption(project):
    project.write("charts/app/values.yaml", "resources: {}")
    project.write("shop.yaml", helm_release("valuesFrom: [{kind: Secret, name: sizes}]"))
    [finding] = project.findings("shop.yaml")
    assert "Secret sizes" in finding["message"]


@needs("kustomize")
def test_an_overlay_patches_the_values_of_a_helm_release(project):
    project.write("base/shop.yaml", helm_release("interval: 1m"))
    project.write("base/kustomization.yaml", "resources: [shop.yaml]")
    project.write("prod/kustomization.yaml", "resources: [../base]\npatches: [{path: patch.yaml}]")
    project.write("prod/patch.yaml", helm_release(f"values: {{{SMALL_LIMIT}}}", None))
    assert places(project) == ["request-exceeds-limit@prod/patch.yaml:5:64Mi"]
