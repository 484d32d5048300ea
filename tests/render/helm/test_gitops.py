"""Flux objects that name a chart of the same repository."""

import pytest

from tests.render.support import chart, places
from tests.support import needs

pytestmark = needs("helm")
SMALL_LIMIT = "resources: {limits: {memory: 64Mi}}"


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


def test_a_remote_chart_gets_only_the_value_rules(project):
    remote = "chart: charts/app, sourceRef: {kind: HelmRepository, name: theirs}"
    project.write("a.yaml", helm_release(f"values: {{{SMALL_LIMIT}}}", remote))
    assert places(project) == ["not-rendered@a.yaml:3:shop"]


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
