"""What each key of the config does."""

import pytest

from tests.layouts import base, chart, overlay, sized
from tests.support import deployment, documents, limit_range, needs, quota

BARE = deployment(None)
TOO_MUCH = sized(cpu=2)
CAP = "max: {cpu: 1}, default: {cpu: 500m}"


def levels(project, *words):
    return [(finding["rule"], finding["severity"]) for finding in project.findings(*words)]


def names(project):
    return [finding["object"]["name"] for finding in project.findings()]


@pytest.mark.parametrize(
    ("config", "flags", "expected"),
    [
        ("select: [wrong-unit]", (), []),
        ("select: []", (), []),
        ("ignore: [missing-memory-limit]", (), []),
        ("rules: {missing-memory-limit: off}", (), []),
        ("rules: {missing-memory-limit: {level: 'off'}}", (), []),
        ("rules: {missing-memory-limit: error}", (), [("missing-memory-limit", "error")]),
        ("select: [wrong-unit]\nextend-select: [missing-cpu-limit]", (), [("missing-cpu-limit", "warning")]),
        ("select: []\nrules: {missing-cpu-limit: note}", (), [("missing-cpu-limit", "note")]),
        (
            "ignore: [missing-memory-limit]",
            ("--extend-select=missing-memory-limit",),
            [("missing-memory-limit", "warning")],
        ),
        ("rules: {missing-memory-limit: error}", ("--ignore=missing-memory-limit",), []),
        ("select: [missing-cpu-limit]", ("--extend-select=cpu-limit-set",), []),
    ],
)
def test_selection_and_levels(project, config, flags, expected):
    project.write("api.yaml", deployment("{requests: {cpu: 1, memory: 1Gi}}"))
    project.write(".reslint.yaml", config)
    assert levels(project, *flags) == expected


@pytest.mark.parametrize(("ratio", "expected"), [(2, ["high-overcommit"]), (3.5, [])])
def test_options(project, ratio, expected):
    project.write("api.yaml", deployment("{requests: {cpu: 1, memory: 1Gi}, limits: {memory: 3Gi}}"))
    project.write(".reslint.yaml", f"rules: {{high-overcommit: {{memory-ratio: {ratio}}}}}")
    assert project.rules() == expected


def test_fail_on(project):
    project.write("api.yaml", BARE)
    project.write(".reslint.yaml", "fail-on: error")
    assert [project.run("check", *flags).code for flags in ((), ("--fail-on=warning",))] == [0, 1]


def test_exclude_holds_for_a_named_file_too(project):
    for name in ("vendor/a", "vendor/ours", "b"):
        project.write(f"{name}.yaml", deployment(None, name=name.rpartition("/")[2]))
    project.write(".reslint.yaml", "exclude: [vendor/*, '!vendor/ours.yaml']")
    assert names(project) == ["b", "ours"]
    assert project.found("vendor/a.yaml") == []


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("paths: [core/]", ["db"]),
        ("paths: [./web/web.yaml]", ["web"]),
        ("namespaces: [prod-*]", ["db"]),
        ("kinds: [Deployment]", ["web"]),
        ("labels: {tier: 1}", ["db"]),
        ("labels: {team: shop}", ["web"]),
        ("priority-classes: [critical]", ["db"]),
        ("kinds: [Deployment], namespaces: [prod-*]", []),
        ("kinds: [Deployment, StatefulSet]", ["db", "web"]),
    ],
)
def test_overrides(project, condition, expected):
    pod = "  template:\n    metadata: {labels: {tier: '1'}}\n    spec:\n      priorityClassName: critical\n"
    db = deployment(name="db", namespace="prod-eu", kind="StatefulSet")
    project.write("core/db.yaml", db.replace("  template:\n    spec:\n", pod))
    project.write("web/web.yaml", deployment(name="web, labels: {team: shop}"))
    project.write(".reslint.yaml", f"overrides: [{{{condition}, extend-select: [not-guaranteed]}}]")
    assert names(project) == expected


def test_a_later_override_wins(project):
    project.write("a.yaml", deployment(None, name="a"))
    project.write("b.yaml", deployment(None, name="b"))
    rules = ("{paths: ['*'], rules: {missing-requests: error}}", "{paths: [b.yaml], rules: {missing-requests: note}}")
    project.write(".reslint.yaml", f"overrides: [{', '.join(rules)}]")
    assert [level for _, level in levels(project)] == ["error", "note"]


@needs("kustomize")
def test_an_override_by_path_takes_an_overlay(project):
    base(project)
    overlay(project, "dev")
    overlay(project, "prod")
    project.write(".reslint.yaml", "overrides: [{paths: [prod/], extend-select: [not-guaranteed]}]")
    assert [finding["units"] for finding in project.findings()] == [["prod"]]


def test_an_environment_makes_a_likely_match_sure(project):
    project.write("apps/api.yaml", deployment(TOO_MUCH, namespace="shop"))
    project.write("policy/limits.yaml", limit_range(CAP, namespace="shop"))
    project.commit()
    assert levels(project) == [("request-exceeds-limit", "warning")]
    project.write(".reslint.yaml", "environments: {prod: {paths: [apps/, policy/]}}")
    for words in ((), ("apps/api.yaml",), ("policy/limits.yaml",)):
        assert [(f["severity"], f["units"]) for f in project.findings(*words)] == [("error", ["prod"])]


@needs("helm", "kustomize")
@pytest.mark.parametrize(
    "members",
    [
        "overlays: [prod]",
        "charts: [{chart: chart, values: [big.yaml]}]",
        "charts: [{chart: chart, set: [resources.requests.cpu=2]}]",
    ],
)
def test_an_environment_joins_renders_and_files(project, members):
    base(project)
    overlay(project, "prod", deployment(TOO_MUCH))
    chart(project)
    project.write("big.yaml", "resources: {requests: {cpu: 2}}\n")
    project.write("policy/limits.yaml", limit_range(CAP))
    project.commit()
    assert levels(project) == []
    project.write(".reslint.yaml", f"environments: {{live: {{namespace: shop, paths: [policy/], {members}}}}}")
    for words in ((), ("policy/limits.yaml",)):
        [finding] = project.findings(*words)
        assert (finding["severity"], finding["units"], finding["object"]["namespace"]) == ("error", ["live"], "shop")


@needs("helm")
def test_release_name(project):
    chart(project, template=BARE.replace("name: api", "name: '{{ .Release.Name }}'"))
    project.write(".reslint.yaml", "environments: {live: {charts: [{chart: chart, release-name: till}]}}")
    assert names(project) == ["till"]


def test_environments_are_kept_apart(project):
    project.write("api.yaml", deployment(sized(cpu=2), namespace="shop"))
    project.write("dev/quota.yaml", quota("requests.cpu: 1", namespace="shop"))
    project.write("prod/quota.yaml", quota("requests.cpu: 8", namespace="shop"))
    project.write(".reslint.yaml", "environments: {dev: {paths: [api.yaml, dev/]}, prod: {paths: [api.yaml, prod/]}}")
    assert [(f["rule"], f["units"]) for f in project.findings()] == [("quota-exceeded", ["dev"])]


def test_context_is_sure_and_never_reported_on(project):
    project.write("api.yaml", deployment(TOO_MUCH))
    broken = limit_range("min: {cpu: 2}, max: {cpu: 1}", name="broken", namespace="other")
    idle = "# reslint: ignore[wrong-unit]\n"
    project.write("cluster/all.yaml", documents(idle + limit_range(CAP, namespace="shop"), broken, BARE))
    project.write(".reslint.yaml", "namespace: shop\ncontext: [cluster]")
    assert [(f["location"]["path"], f["severity"]) for f in project.findings()] == [("api.yaml", "error")]


def test_a_quota_in_the_context_is_reported_at_a_workload(project):
    project.write("api.yaml", deployment(sized(cpu=1), namespace="shop", replicas=3))
    project.write("cluster/quota.yaml", quota("requests.cpu: 2", namespace="shop"))
    project.write(".reslint.yaml", "context: [cluster/quota.yaml]")
    assert [(f["rule"], f["location"]["path"]) for f in project.findings()] == [("quota-exceeded", "api.yaml")]


def test_nodes(project):
    project.write("api.yaml", deployment(sized(cpu=3)))
    nodes = "nodes: {small: {cpu: 2, memory: 4Gi}, large: {cpu: 8, memory: 32Gi, platform: gke}}\n"
    project.write(".reslint.yaml", nodes)
    assert project.rules() == []
    assert project.rules("--node", "small") == ["does-not-fit-node"]
    project.write(".reslint.yaml", nodes + "environments: {dev: {paths: [.], node: small}}")
    assert project.rules() == ["does-not-fit-node"]


def test_node_count(project):
    project.write("agent.yaml", deployment(kind="DaemonSet").replace("  replicas: 1\n", ""))
    project.write(".reslint.yaml", "node-count: 7")
    assert project.json("budget")["namespaces"][0]["steady"]["requests.cpu"] == "700m"


def test_workload_kinds(project):
    pod = "{spec: {containers: [{name: app, image: app, resources: {requests: {cpu: 100m, memory: 1Gi}}}]}}"
    head = "apiVersion: example.com/v1\nkind: Farm\nmetadata: {name: farm}\n"
    project.write("farm.yaml", f"{head}spec:\n  pools:\n  - {{size: 3, pod: {pod}}}\n  - {{size: 2, pod: {pod}}}\n")
    assert project.rules() == []
    template = "{path: spec.pools.*.pod, replicas: spec.pools.*.size}"
    project.write(".reslint.yaml", f"workload-kinds: [{{group: example.com, kind: Farm, templates: [{template}]}}]")
    assert project.rules() == ["missing-memory-limit"] * 2
    assert project.json("budget")["namespaces"][0]["steady"]["requests.cpu"] == "500m"


def test_cgroup(project):
    project.write("api.yaml", deployment("{limits: {cpu: 1, memory: 1Gi}}"))
    project.write(".reslint.yaml", "cgroup: {period: 50000, weight-conversion: linear}")
    files = project.json("explain")["workloads"][0]["containers"][0]["cgroup"]["v2"]
    assert (files["cpu.max"], files["cpu.weight"]) == ("50000 50000", str(1 + (1024 - 2) * 9999 // 262142))


def test_pod_level_resources_depend_on_the_version(project):
    project.write("api.yaml", BARE + f"      resources: {sized()}\n")
    assert project.rules() == []
    project.write(".reslint.yaml", "kubernetes-version: '1.31'")
    assert "misplaced-field" in project.rules()
    assert project.rules("--kubernetes-version", "1.34") == []


@pytest.mark.parametrize(("version", "cpu"), [("1.34", "300m"), ("1.27", "200m")])
def test_sidecars_depend_on_the_version(project, version, cpu):
    sidecar = f"{{name: proxy, image: proxy, restartPolicy: Always, resources: {sized('200m')}}}"
    project.write("api.yaml", deployment() + f"      initContainers: [{sidecar}]\n")
    project.write(".reslint.yaml", f"kubernetes-version: {version}")
    assert project.json("explain")["workloads"][0]["requests"]["cpu"] == cpu
