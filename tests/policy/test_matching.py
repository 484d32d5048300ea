"""Which policies are in force for an object, and that a run on one file finds them too."""

import pytest

from tests.policy.support import DENIED, LARGE, LIKELY, NOT_CHECKED, PODS, SMALL, binding, judged, policy, verdicts
from tests.support import deployment, documents, needs, needs_cel

pytestmark = needs_cel
BY_PARAMETER = policy(SMALL.replace("'1Gi'", "params.most"), paramKind={"apiVersion": "example.com/v1", "kind": "Cap"})
PROD = {"namespaceSelector": {"matchLabels": {"tier": "prod"}}}


def namespace(tier):
    return f"apiVersion: v1\nkind: Namespace\nmetadata: {{name: shop, labels: {{tier: {tier}}}}}\n"


def cap(most, metadata="name: cap"):
    return f"apiVersion: example.com/v1\nkind: Cap\nmetadata: {{{metadata}}}\nmost: {most}\n"


def all_but(name):
    key = "kubernetes.io/metadata.name"
    return {"namespaceSelector": {"matchExpressions": [{"key": key, "operator": "NotIn", "values": [name]}]}}


@pytest.mark.parametrize(
    ("resources", "others", "expected"),
    [
        (PROD, [namespace("prod")], DENIED),
        (PROD, [namespace("dev")], []),
        (PROD, [], NOT_CHECKED),
        (all_but("kube-system"), [], DENIED),
        (all_but("shop"), [], []),
        ({"namespaceSelector": {"matchExpressions": [{"key": "exempt", "operator": "DoesNotExist"}]}}, [], LIKELY),
        ({"objectSelector": {"matchLabels": {"app": "other"}}}, [], []),
        ({"excludeResourceRules": [PODS]}, [], []),
        ({"resourceRules": [PODS | {"operations": ["UPDATE"]}]}, [], []),
        ({"resourceRules": [PODS | {"resources": ["pods/resize"]}]}, [], []),
    ],
)
def test_rules_and_selectors(project, resources, others, expected):
    assert verdicts(judged(project, policy(), binding(matchResources=resources), *others)) == expected


@pytest.mark.parametrize(
    ("reference", "parameters", "expected"),
    [
        ({"name": "cap"}, [cap("1Gi")], DENIED),
        ({"name": "cap"}, [cap("4Gi")], []),
        ({"name": "cap"}, [], NOT_CHECKED),
        ({"name": "cap"}, [cap("4Gi", "name: cap, namespace: shop"), cap("1Gi", "name: cap, namespace: b")], []),
        ({"name": "cap", "namespace": "b"}, [cap("1Gi", "name: cap, namespace: b")], DENIED),
        ({"selector": {}}, [cap("4Gi"), cap("1Gi", "name: other")], DENIED),
        ({"selector": {"matchLabels": {"a": "b"}}}, [cap("4Gi", "name: x, labels: {a: b}"), cap("1Gi")], []),
    ],
)
def test_parameters(project, reference, parameters, expected):
    assert verdicts(judged(project, BY_PARAMETER, binding(paramRef=reference), *parameters)) == expected


@pytest.fixture
def spread(project):
    """Every part is in a folder of its own."""
    project.write("apps/api.yaml", deployment(LARGE, namespace="shop"))
    project.write("cluster/a/policy.yaml", BY_PARAMETER)
    project.write("cluster/b/binding.yaml", binding(paramRef={"name": "cap"}, matchResources=PROD))
    project.write("cluster/c/most.yaml", cap("1Gi"))
    project.write("cluster/d/shop.yaml", namespace("prod"))
    project.commit()
    return project


@pytest.mark.parametrize(
    ("config", "expected"), [("", LIKELY), ("context: [cluster]", DENIED), ("environments: {a: {paths: [.]}}", DENIED)]
)
def test_a_run_on_any_one_part_finds_what_a_full_run_finds(spread, config, expected):
    spread.write(".reslint.yaml", config)
    whole = spread.findings()
    assert verdicts(whole) == expected
    for path in ("apps/api.yaml", "cluster/a", "cluster/b", "cluster/c/most.yaml", "cluster/d"):
        assert spread.findings(path) == whole, path


def test_versions_that_differ_are_not_chosen_among(spread):
    spread.write("cluster/e/policy.yaml", policy())
    assert verdicts(spread.findings()) == NOT_CHECKED


def test_a_policy_of_another_environment_does_not_apply(spread):
    spread.write(".reslint.yaml", "environments: {a: {paths: [apps]}, b: {paths: [cluster]}}")
    assert spread.findings() == []


@needs("kustomize")
def test_a_policy_counts_as_it_is_built(project):
    project.write("apps/api.yaml", deployment(LARGE, namespace="shop"))
    project.write("base/policy.yaml", documents(policy(), binding("Audit")))
    project.write("base/kustomization.yaml", "resources: [policy.yaml]")
    project.write("prod/kustomization.yaml", "resources: [../base]\npatches: [{path: deny.yaml}]")
    project.write("prod/deny.yaml", binding("Deny"))
    project.commit()
    for path in (".", "apps/api.yaml", "prod/deny.yaml"):
        assert verdicts(project.findings(path)) == LIKELY, path


@needs("helm")
def test_a_policy_and_a_workload_from_charts(project):
    for chart in ("guard", "api"):
        project.write(f"{chart}/Chart.yaml", f"apiVersion: v2\nname: {chart}\nversion: 1.0.0")
    project.write("guard/values.yaml", "most: 1Gi")
    project.write(
        "guard/templates/policy.yaml", documents(policy(SMALL.replace("1Gi", "{{ .Values.most }}")), binding())
    )
    project.write("api/values.yaml", f"resources: {LARGE}")
    project.write("api/templates/api.yaml", deployment("{{ toJson .Values.resources }}"))
    project.commit()
    for path in (".", "api/values.yaml", "guard/values.yaml"):
        [finding] = project.findings(path)
        assert (finding["rule"], project.marked(finding["location"])) == ("policy-violation", "2Gi"), path


@pytest.mark.parametrize(("action", "is_written"), [("Deny", False), ("Warn", True)])
def test_size_writes_no_change_that_a_policy_denies(project, action, is_written):
    project.write("all.yaml", documents(deployment(namespace="shop"), policy(), binding(action)))
    project.write("usage.csv", "namespace,pod,container,cpu,memory\nshop,api-5d4f8c7b9d-x2v4k,app,100m,2Gi\n")
    result = project.run("size", "--usage", "usage.csv", "--write")
    assert ("128Mi" not in project.read("all.yaml")) == is_written, result


FLUX = """\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {{name: {0}, namespace: flux-system}}
spec: {{path: ./{0}, sourceRef: {{kind: GitRepository, name: flux-system}}}}
"""
RELEASE = """\
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: charts, namespace: guard}
spec: {url: "https://charts.example.com"}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: guard, namespace: guard}
spec:
  chart: {spec: {chart: guard, sourceRef: {kind: HelmRepository, name: charts}}}
  values: {admissionPolicy: {enabled: true}}
"""


@needs("kustomize", "helm")
@pytest.mark.parametrize("is_in_chart", [False, True])
def test_a_policy_that_flux_deploys_to_the_same_cluster_is_sure(project, is_in_chart):
    project.write("clusters/prod/all.yaml", documents(FLUX.format("apps"), FLUX.format("infra")))
    project.write("apps/api.yaml", deployment(LARGE, namespace="shop"))
    project.write("infra/guard.yaml", RELEASE if is_in_chart else documents(policy(), binding()))
    if is_in_chart:
        project.write(".reslint.yaml", "mirrors: {https://charts.example.com: vendor}\nexclude: [vendor/]")
        project.write("vendor/guard/Chart.yaml", "apiVersion: v2\nname: guard\nversion: 1.0.0")
        project.write("vendor/guard/templates/policy.yaml", documents(policy(), binding()))
    project.commit()
    for path in (".", "apps/api.yaml", "infra/guard.yaml"):
        assert verdicts(project.findings(path)) == DENIED, path
