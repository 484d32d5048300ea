"""Applications of each type of source."""

import pytest

from reslint.engine.analysis import analyse
from reslint.settings import Settings
from reslint.workspace.repository import Repository
from tests.render.argocd.support import SMALL_LIMIT, URL, application, deployed, not_judged, with_sources
from tests.render.support import TOO_SMALL, base, chart, merge_patch, places
from tests.support import HEALTHY, deployment, documents, needs

helm, kustomize = needs("helm"), needs("kustomize")


@pytest.fixture
def charted(project):
    chart(project, folder="charts/app")
    project.write("envs/small.yaml", SMALL_LIMIT)
    project.commit()
    return project


def block_application(helm_options):
    """The options start on line 9."""
    head = application("").partition("  source:")[0]
    return f"{head}  source:\n    path: charts/app\n    helm:\n      {helm_options}\n"


@helm
@pytest.mark.parametrize(
    ("options", "where"),
    [
        (f"valuesObject: {{{SMALL_LIMIT}}}", "shop.yaml:9"),
        (f"values: |\n        {SMALL_LIMIT}", "shop.yaml:10"),
        (f"values: '{SMALL_LIMIT}'", "shop.yaml:9"),
        ("parameters: [{name: resources.limits.memory, value: 64Mi}]", "shop.yaml:9"),
        ("valueFiles: [../../envs/small.yaml]", "envs/small.yaml:1"),
        ("valueFiles: [/envs/small.yaml]", "envs/small.yaml:1"),
        ("valueFiles: ['/**/sm*.yaml']", "envs/small.yaml:1"),
        ("{valueFiles: [no.yaml, 'no/*', /envs/small.yaml], ignoreMissingValueFiles: true}", "envs/small.yaml:1"),
    ],
)
def test_values_are_rendered_with_the_chart_and_traced(charted, options, where):
    charted.write("shop.yaml", block_application(options))
    expected = [f"request-exceeds-limit@{where}:64Mi"]
    assert places(charted) == places(charted, where.partition(":")[0]) == expected
    assert deployed(charted) == ["prod shop shop/app"]


def limit(amount):
    return f"resources: {{limits: {{memory: {amount}}}}}"


@helm
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (f"valueFiles: [/a/1.yaml], values: '{limit('3Gi')}'", "3Gi"),
        (f"values: '{limit('3Gi')}', valuesObject: {{other: 1}}", "128Mi"),
        (f"valuesObject: {{{limit('3Gi')}}}, parameters: [{{name: resources.limits.memory, value: 4Gi}}]", "4Gi"),
        ("valueFiles: ['/a/*.yaml']", "2Gi"),
        ("valueFiles: ['/a/*.yaml', /a/1.yaml]", "1Gi"),
        ("valueFiles: [/a/2.yaml, '/a/*.yaml']", "1Gi"),
        ("valueFiles: ['/b/$ARGOCD_APP_NAME.yaml']", "5Gi"),
        ("fileParameters: [{name: resources.limits.memory, path: /b/amount}]", "6Gi"),
    ],
)
def test_which_values_win(charted, options, expected):
    for path, amount in (("a/1.yaml", "1Gi"), ("a/2.yaml", "2Gi"), ("b/shop.yaml", "5Gi")):
        charted.write(path, limit(amount))
    charted.write("b/amount", "6Gi")
    charted.write("shop.yaml", application(f"path: charts/app, helm: {{{options}}}"))
    [workload] = charted.json("explain")["workloads"]
    assert workload["limits"]["memory"] == expected


@helm
def test_the_release_has_the_application_s_name_and_its_variables(project):
    name = '"{{ .Release.Name }}-{{ .Values.suffix }}"'
    chart(project, template=deployment(name=name))
    options = "parameters: [{name: suffix, value: $ARGOCD_APP_NAMESPACE}]"
    project.write("one.yaml", application(f"path: app, helm: {{{options}}}", name="one"))
    project.write("two.yaml", application(f"path: app, helm: {{releaseName: other, {options}}}", name="two"))
    assert deployed(project) == ["prod one shop/one-shop", "prod two shop/other-shop"]


@helm
def test_the_folder_s_overrides_replace_the_parameters(charted):
    charted.write("shop.yaml", block_application("parameters: [{name: resources.limits.memory, value: 1Gi}]"))
    overrides = "helm: {parameters: [{name: resources.limits.memory, value: 64Mi}]}"
    charted.write("charts/app/.argocd-source-shop.yaml", overrides)
    assert places(charted) == ["request-exceeds-limit@charts/app/.argocd-source-shop.yaml:1:64Mi"]


@helm
def test_a_missing_values_file(charted):
    charted.write("shop.yaml", block_application("valueFiles: [gone.yaml]"))
    assert places(charted) == ["not-checked@shop.yaml:9:gone.yaml"]


@helm
def test_a_bad_quantity_is_reported_once(charted):
    charted.write("shop.yaml", block_application(f"valuesObject: {{resources: {TOO_SMALL}}}"))
    assert places(charted) == ["wrong-unit@shop.yaml:9:400m"]


@helm
def test_a_deployed_chart_is_not_judged_bare(project):
    chart(project, "resources: {}\n")
    project.write("shop.yaml", application(f"path: app, helm: {{valuesObject: {{resources: {HEALTHY}}}}}"))
    project.commit()
    assert places(project) == places(project, "app") == []


REMOTE_CHART = "repoURL: 'https://charts.example.com', chart: app, targetRevision: 1.0.0"
VALUES_SOURCE = f"repoURL: '{URL}', ref: values"


@helm
def test_a_remote_chart_takes_its_values_from_another_source(charted):
    options = "helm: {valueFiles: [$values/envs/small.yaml]}"
    charted.write("shop.yaml", with_sources(f"{REMOTE_CHART}, {options}", VALUES_SOURCE))
    assert charted.rules() == ["not-rendered"]
    charted.write(".reslint.yaml", "mirrors: {'https://charts.example.com': charts}")
    assert places(charted) == places(charted, "envs/small.yaml") == ["request-exceeds-limit@envs/small.yaml:1:64Mi"]


@helm
@pytest.mark.parametrize(
    "source",
    ["repoURL: registry.example.com/charts, chart: app", "repoURL: 'oci://registry.example.com/charts/app', path: ."],
)
def test_a_chart_in_a_registry(charted, source):
    charted.write("shop.yaml", application(source))
    charted.write(".reslint.yaml", "mirrors: {'oci://registry.example.com/charts': charts}")
    assert deployed(charted) == ["prod shop shop/app"]


def test_the_values_of_a_chart_that_is_not_here_are_checked_as_written(project):
    project.write("big.yaml", f"resources: {TOO_SMALL}")
    project.write("shop.yaml", with_sources(f"{REMOTE_CHART}, helm: {{valueFiles: [$values/big.yaml]}}", VALUES_SOURCE))
    assert sorted(places(project)) == ["not-rendered@shop.yaml:7:app", "wrong-unit@big.yaml:1:400m"]


def test_several_sources_make_one_unit(project):
    project.write("a/api.yaml", deployment())
    project.write("b/web.yaml", deployment(name="web"))
    project.write("shop.yaml", with_sources(f"repoURL: '{URL}', path: a", f"repoURL: '{URL}', path: b"))
    assert [(unit["name"], unit["workloads"]) for unit in project.json("units")["units"]] == [("Application shop", 2)]


@kustomize
def test_the_options_of_a_kustomize_source(project):
    base(project)
    project.write("big/kustomization.yaml", "kind: Component\npatches: [{path: patch.yaml}]")
    project.write("big/patch.yaml", merge_patch("{requests: {cpu: 2}}"))
    options = (
        "namePrefix: eu-, namespace: other, replicas: [{name: api, count: 5}],"
        " images: ['example.com/app=x.io:5000/b:2'], components: [../big, ../gone], ignoreMissingComponents: true"
    )
    project.write("shop.yaml", application(f"path: base, kustomize: {{{options}}}"))
    [workload] = project.json("explain")["workloads"]
    assert (workload["namespace"], workload["name"]) == ("other", "eu-api")
    assert (workload["pods"]["steady"], workload["requests"]["cpu"]) == (5, "2")
    [admitted] = analyse(Repository(["."], Settings()), Settings()).workloads
    assert admitted.pod.containers[0].image == "x.io:5000/b:2"


@kustomize
def test_a_patch_in_the_application_is_traced_there(project):
    base(project)
    pointer = "/spec/template/spec/containers/0/resources/limits/memory"
    patch = f"patch: |\n          - {{op: replace, path: {pointer}, value: 64Mi}}"
    head = application("").partition("  source:")[0]
    options = f"    kustomize:\n      patches:\n      - target: {{kind: Deployment}}\n        {patch}\n"
    project.write("shop.yaml", f"{head}  source:\n    path: base\n{options}")
    assert places(project) == places(project, "shop.yaml") == ["request-exceeds-limit@shop.yaml:12:64Mi"]


@kustomize
def test_a_section_that_sets_nothing_does_not_choose_the_tool(project):
    base(project)
    project.write("base/kustomization.yaml", "resources: [api.yaml]\nnameSuffix: -built")
    project.write("shop.yaml", application("path: base, directory: {recurse: false}"))
    assert deployed(project) == ["prod shop shop/api-built"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", ["top"]),
        ("recurse: true", ["inner", "test", "top"]),
        ("recurse: true, exclude: 'a/*'", ["top"]),
        ("recurse: true, include: '*test.yml'", ["test"]),
        ("recurse: true, include: '{top.yaml,a/*}', exclude: '*.yml'", ["inner", "top"]),
    ],
)
def test_which_files_a_directory_takes(project, options, expected):
    for path, name in (("top.yaml", "top"), ("a/inner.yaml", "inner"), ("a/b/test.yml", "test")):
        project.write(f"plain/{path}", deployment(name=name))
    project.write("plain/skipped.yaml", "# +argocd:skip-file-rendering\n" + deployment(name="skipped"))
    project.write("shop.yaml", application(f"path: plain, directory: {{{options}}}"))
    assert deployed(project, "--environment", "prod") == [f"prod shop shop/{name}" for name in expected]


def test_a_directory_s_files_are_judged_as_they_are_written(project):
    project.write("plain/api.yaml", documents(deployment(TOO_SMALL), "apiVersion: v1\nkind: Pod\nspec: [\n"))
    project.write("shop.yaml", application("path: plain"))
    assert project.rules() == project.rules("shop.yaml") == ["wrong-unit", "invalid-yaml"]


@pytest.mark.parametrize(("source", "cause"), [("path: plain, plugin: {name: x}", "plugin"), ("path: code", "Jsonnet")])
def test_what_takes_a_program_is_named_as_not_rendered(project, source, cause):
    project.write("plain/api.yaml", deployment())
    project.write("code/main.jsonnet", "{}")
    project.write("shop.yaml", application(source))
    assert project.rules() == ["not-rendered"]
    [why] = not_judged(project)
    assert cause in why


def test_a_hydrated_application_is_judged_by_its_dry_source(project):
    project.write("plain/api.yaml", deployment())
    hydrator = f"  sourceHydrator: {{drySource: {{repoURL: '{URL}', path: plain}}, syncSource: {{path: out}}}}\n"
    project.write("shop.yaml", application("").partition("  source:")[0] + hydrator)
    assert deployed(project) == ["prod shop shop/api"]


RESPECT = "syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}"


@pytest.mark.parametrize(
    ("entry", "policy", "expected"),
    [
        ("group: apps, kind: Deployment, jsonPointers: [/spec/replicas]", RESPECT, True),
        ("group: '*', kind: '*', jqPathExpressions: [.spec.replicas]", RESPECT, True),
        ("group: apps, kind: Deployment, managedFieldsManagers: [kube-controller-manager]", RESPECT, True),
        ("group: apps, kind: Deployment, jsonPointers: [/spec/replicas]", "project: default", False),
        ("group: apps, kind: Deployment, name: web, jsonPointers: [/spec/replicas]", RESPECT, False),
        ("group: apps, kind: Deployment, jsonPointers: [/metadata/labels]", RESPECT, False),
    ],
)
def test_a_sync_that_leaves_the_replicas_alone(project, entry, policy, expected):
    project.write("plain/api.yaml", deployment())
    project.write("shop.yaml", application("path: plain", more=f"ignoreDifferences: [{{{entry}}}]\n  {policy}"))
    [admitted] = analyse(Repository(["."], Settings()), Settings()).workloads
    assert admitted.keeps_live_replicas is expected
