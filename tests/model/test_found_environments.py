"""Environments that GitOps objects declare, through the command line."""

import pytest

from tests.layouts import sized
from tests.render.argocd.support import application, application_set, cluster_secret, deployed
from tests.render.support import chart
from tests.support import deployment, documents, limit_range, needs, quota

SERVER = "server: 'https://kubernetes.default.svc', namespace: shop"


def to(cluster):
    return f"name: {cluster}, namespace: shop"


@pytest.fixture
def shop(project):
    """Two clusters run the same two Deployments of 100m each. Only staging's quota is too small."""
    project.write("api/api.yaml", deployment())
    project.write("web/web.yaml", deployment(name="web"))
    for cluster, hard in (("prod", "1"), ("staging", "150m")):
        project.write(f"policy/{cluster}/quota.yaml", quota(f"requests.cpu: {hard}"))
        for name, path in (("api", "api"), ("web", "web"), ("policy", f"policy/{cluster}")):
            text = application(f"path: {path}", name=f"{name}-{cluster}", destination=to(cluster))
            project.write(f"argocd/{name}-{cluster}.yaml", text)
    project.commit()
    return project


def verdicts(project, *words):
    return [(one["rule"], one["severity"], one["location"]["path"]) for one in project.findings(*words)]


EXCEEDED = [("quota-exceeded", "error", "policy/staging/quota.yaml")]


@pytest.mark.parametrize("named", [".", "api/api.yaml", "policy/staging/quota.yaml", "argocd/web-staging.yaml"])
def test_a_quota_meets_the_workloads_of_its_own_cluster(shop, named):
    assert verdicts(shop, named) == EXCEEDED


def test_budget_has_each_namespace_once_for_each_environment(shop):
    namespaces = shop.json("budget")["namespaces"]
    assert [(one["environment"], one["name"], one["steady"]["requests.cpu"]) for one in namespaces] == [
        ("prod", "shop", "200m"),
        ("staging", "shop", "200m"),
    ]


def test_units(shop):
    units = shop.json("units", "--environment", "prod")["units"]
    fields = ("name", "environment", "namespace", "tool", "rendered", "why", "workloads")
    assert [tuple(unit[field] for field in fields) for unit in units] == [
        ("Application api-prod", "prod", "shop", "argocd", True, None, 1),
        ("Application policy-prod", "prod", "shop", "argocd", True, None, 0),
        ("Application web-prod", "prod", "shop", "argocd", True, None, 1),
    ]
    assert shop.run("units").out.startswith("6 units in 2 environments, with 4 workloads; all judged.")


def test_choosing_an_environment_or_a_unit(shop):
    assert verdicts(shop, "--environment", "prod") == []
    assert verdicts(shop, "--environment", "stag*") == EXCEEDED
    assert deployed(shop, "--unit", "api-prod") == ["prod api-prod shop/api"]
    assert deployed(shop, "--unit", "web", "--environment", "staging") == ["staging web-staging shop/web"]
    # The quota is still charged for the units that are not asked for.
    assert verdicts(shop, "--unit", "api-staging") == EXCEEDED


@pytest.mark.parametrize("command", ["check", "explain", "budget", "units"])
@pytest.mark.parametrize(("flag", "hint"), [("--environment=prd", "`prod`"), ("--unit=nothing", "no workloads")])
def test_a_name_that_matches_nothing_is_a_mistake(shop, command, flag, hint):
    result = shop.run(command, flag)
    assert result.code == 2
    assert hint in result.err


def test_a_baseline_keeps_the_entries_of_what_was_not_asked_for(shop):
    shop.run("check", "--write-baseline", "known.json")
    shop.run("check", "--write-baseline", "known.json", "--environment", "prod")
    assert shop.rules("--baseline", "known.json") == []


def test_node_shows_one_environment(shop):
    report = shop.json("node", "--node", "cpu=4,memory=8Gi", "--environment", "staging")
    assert sorted(report["units"]) == ["Application api-staging", "Application web-staging"]
    assert len(shop.json("node", "--node", "cpu=4,memory=8Gi")["units"]) == 2


def test_diff_does_not_add_up_environments(shop):
    shop.write("api/api.yaml", deployment(sized("300m")))
    report = shop.json("diff", "HEAD")
    assert sorted(one["environment"] for one in report["workloads"]) == ["prod", "staging"]
    assert report["total"]["requests.cpu"] == "200m"
    assert len(shop.json("diff", "HEAD", "--environment", "prod")["workloads"]) == 1


def test_diff_shows_a_move_to_another_cluster(shop):
    shop.write("argocd/api-prod.yaml", application("path: api", name="api-prod", destination="name: staging"))
    changes = shop.json("diff", "HEAD")["workloads"]
    assert sorted((one["environment"], one["after"] is None) for one in changes) == [("prod", True), ("staging", False)]


@pytest.mark.parametrize("claim", ["paths: [argocd/*-staging.yaml]", "paths: [api, web, policy/staging]"])
def test_the_config_s_environments_win(shop, claim):
    shop.write(".reslint.yaml", f"environments: {{mine: {{{claim}}}}}")
    assert {one["name"] for one in shop.json("explain", "--environment", "mine")["workloads"]} == {"api", "web"}
    assert "staging" not in {unit["environment"] for unit in shop.json("units")["units"]}


def test_the_config_can_describe_the_cluster_of_a_found_environment(shop):
    nodes = "nodes: {tiny: {cpu: 50m, memory: 8Gi, reserved-cpu: 0}, large: {cpu: 4, memory: 8Gi}}"
    shop.write(".reslint.yaml", f"{nodes}\nenvironments: {{prod: {{node: tiny}}}}")
    assert shop.rules("--environment", "prod") == ["does-not-fit-node"] * 2
    assert shop.rules("--environment", "staging") == ["quota-exceeded"]


def test_a_cluster_is_one_environment_by_its_name_and_by_its_server(project):
    project.write("api/api.yaml", deployment())
    project.write("clusters.yaml", cluster_secret("eu"))
    destinations = ["name: eu", "server: 'https://eu.example.com/'", "server: 'https://x'", "name: in-cluster", SERVER]
    texts = (application("path: api", name=f"a{n}", destination=one) for n, one in enumerate(destinations))
    project.write("apps.yaml", documents(*texts))
    environments = [unit["environment"] for unit in sorted(project.json("units")["units"], key=lambda u: u["name"])]
    assert environments == ["eu", "eu", "https://x", "in-cluster", "in-cluster"]


@needs("helm")
def test_an_app_of_apps_from_a_chart(project):
    project.write("api/api.yaml", deployment())
    chart(
        project, "space: default", application("path: api", name="api", destination="namespace: {{ .Values.space }} ")
    )
    root = application("path: app, helm: {valuesObject: {space: shop}}", name="root", destination="name: prod")
    project.write("root.yaml", root)
    project.commit()
    assert deployed(project) == deployed(project, "api/api.yaml") == ["prod api shop/api"]


def test_an_application_that_deploys_itself_is_no_cycle(project):
    project.write("api/api.yaml", deployment())
    project.write("apps/root.yaml", application("path: apps", name="root", destination=SERVER))
    project.write("apps/api.yaml", application("path: api", name="api", destination=SERVER))
    assert deployed(project) == ["in-cluster api shop/api"]
    assert project.rules() == []


def test_two_installations_that_each_deploy_to_their_own_cluster(project):
    project.write("api/api.yaml", deployment())
    project.write("shared/web.yaml", application("path: web", name="web", destination=SERVER))
    project.write("web/web.yaml", deployment(name="web"))
    for cluster in ("prod", "staging"):
        project.write(f"clusters/{cluster}/api.yaml", application("path: api", name="api", destination=SERVER))
        project.write(f"clusters/{cluster}/more.yaml", application("path: shared", name="more", destination=SERVER))
    assert deployed(project) == [
        f"in-cluster (clusters/{cluster}) {name} shop/{name}"
        for cluster in ("prod", "staging")
        for name in ("api", "web")
    ]


@pytest.mark.parametrize(
    ("other", "level"),
    [
        (application("repoURL: 'https://charts.example.com', chart: a", name="a"), "warning"),
        (application("repoURL: 'https://charts.example.com', chart: a", name="a", destination=to("lab")), "error"),
        (application_set("[{scmProvider: {}}]", destination="name: '{{a}}'"), "warning"),
        (application_set("[{scmProvider: {}}]", destination="namespace: previews"), "error"),
    ],
)
def test_an_absence_says_what_it_assumes_of_what_was_not_rendered(project, other, level):
    project.write("api/api.yaml", documents(deployment(None), quota("requests.cpu: 1")))
    project.write("apps.yaml", documents(application("path: api"), other))
    [finding] = [one for one in project.findings() if one["rule"] == "quota-requires-resources"]
    assert finding["severity"] == level
    assert ("LimitRange" in finding["message"]) == (level == "warning")


@needs("helm")
def test_naming_a_file_renders_what_bears_on_it_and_no_more(project, programs):
    chart(project)
    chart(project, "{}", limit_range("max: {memory: 64Mi}"), folder="policy")
    for name, path, where in (
        ("api", "app", to("prod")),
        ("web", "app", to("prod")),
        ("policy", "policy", to("prod")),
        ("other-space", "policy", "name: prod, namespace: other"),
        ("other-cluster", "policy", to("lab")),
    ):
        project.write(f"apps/{name}.yaml", application(f"path: {path}", name=name, destination=where))
    project.commit()
    programs.watch("helm")
    assert project.rules("apps/api.yaml") == ["limit-range-violation"]
    assert {words.split()[-2] for words in programs.renders()} == {"api", "policy"}


@needs("kustomize")
@pytest.mark.parametrize("named", [".", "apps/api.yaml", "platform/prod/kustomization.yaml"])
def test_outside_environments_a_rendered_policy_is_a_likely_match(project, named):
    project.write("apps/api.yaml", deployment(namespace="shop"))
    project.write("platform/base/limits.yaml", limit_range("max: {memory: 1Gi}"))
    project.write("platform/base/kustomization.yaml", "resources: [limits.yaml]")
    patch = "{target: {kind: LimitRange}, patch: '- {op: replace, path: /spec/limits/0/max/memory, value: 64Mi}'}"
    project.write("platform/prod/kustomization.yaml", f"resources: [../base]\nnamespace: shop\npatches: [{patch}]")
    project.commit()
    assert verdicts(project, named) == [("limit-range-violation", "warning", "apps/api.yaml")]


@needs("helm")
def test_one_variant_of_a_chart_lends_no_policy_to_another(project):
    policy = "{{- if .Values.strict }}\n" + limit_range("max: {memory: 64Mi}", namespace="shop") + "{{- end }}\n"
    chart(project, template=deployment(namespace="shop"))
    project.write("app/templates/limits.yaml", policy)
    project.write("app/values-strict.yaml", "strict: true")
    [finding] = project.findings()
    assert finding["units"] == ["app:values-strict.yaml"]


def test_releases_that_are_not_here_are_one_finding_and_each_counts(project):
    remote = "repoURL: 'https://charts.example.com', chart: a"
    releases = [application(remote, name=f"a{number}") for number in range(3)]
    project.write("apps.yaml", documents(*releases, application_set("[{scmProvider: {}}]")))
    report = project.json("check")
    assert [(one["rule"], len(one["units"])) for one in report["findings"]] == [
        ("not-rendered", 3),
        ("not-rendered", 1),
    ]
    assert report["summary"]["not_checked"] == 4
    last = project.run("check").out.splitlines()[-1]
    assert last.endswith(
        "3 releases not rendered: run `reslint fetch`. 1 source not rendered: `reslint units` says why."
    )


@needs("kustomize")
def test_a_build_that_deploys_itself_counts_once(project):
    project.write("api/api.yaml", deployment())
    project.write("root/kustomization.yaml", "resources: [apps.yaml, own.yaml]")
    project.write("root/own.yaml", deployment(name="own"))
    apps = (application(f"path: {name}", name=name, destination=SERVER) for name in ("root", "api"))
    project.write("root/apps.yaml", documents(*apps))
    assert deployed(project) == ["in-cluster api shop/api", "in-cluster root shop/own"]


def test_with_no_environments_the_message_names_the_flag_that_a_helmfile_needs(project):
    project.write("helmfile.yaml", "environments: {prod: {}}\n---\nreleases: [{name: api, chart: ./api}]\n")
    result = project.run("check", "--environment", "prod")
    assert result.code == 2 and "--allow-helmfile" in result.err
