import pytest

from tests.node_support import asking, daemon_set, node_object, priority_class, workload
from tests.support import SHARED, deployment, documents, needs, needs_shared

NODE = ("--node", "cpu=4,memory=8292Mi")  # 8Gi is allocatable.
DEMO = "corpus/GoogleCloudPlatform+microservices-demo"


def pods(report, field="running"):
    return {pod["name"]: pod[field] for pod in report["pods"]}


def prose(result):
    return " ".join(result.out.split())


def test_the_figures_of_a_small_node(project):
    guaranteed = workload("g", "{limits: {cpu: 200m, memory: 128Mi}}")
    project.write("a.yaml", documents(guaranteed, workload("b", asking("200m")), workload("e", None)))
    project.write("b.yaml", daemon_set("agent", asking("400m")))
    report = project.json("node", "--node", "cpu=2,memory=4Gi,reserved-cpu=1060m,reserved-memory=1127Mi")
    assert (report["version"], report["allocatable"]) == (1, {"cpu": "940m", "memory": "2869Mi"})
    groups = {group["path"]: group for group in report["cgroups"]}
    assert (groups["kubepods"]["shares"], groups["kubepods"]["weight"]) == (962, 37)
    assert groups["kubepods"]["fraction"] == {"v1": 0.3196, "v2": 0.1561}
    three = [groups[path] for path in ("kubepods/g", "kubepods/burstable/b", "kubepods/besteffort/e")]
    assert [(group["shares"], round(group["fraction"]["v1"], 2)) for group in three] == [
        (204, 0.08),
        (204, 0.08),
        (2, 0),
    ]


def test_fit_copies_and_overcommit(project):
    api = workload("api", "{requests: {cpu: 500m, memory: 2Gi}, limits: {cpu: 4, memory: 4Gi}}")
    project.write("a.yaml", documents(api, daemon_set("logs", asking("100m", "1Gi"))))
    report = project.json("node", *NODE, "--replicas", "api=3")
    assert (report["fits"], report["runs_out_first"]) == (True, "memory")
    assert report["requests"] == {"cpu": "1600m", "memory": "7Gi", "pods": "4"}
    assert report["overcommit"] == {"cpu": 3, "memory": 13 / 8}
    assert report["pods_without_limit"] == {"cpu": 1, "memory": 0}
    assert pods(report, "copies") == {"logs": None, "api": 3}


def test_what_finds_no_room_is_pending_and_has_no_cgroup(project):
    project.write(
        "a.yaml", documents(workload("many", asking(1)), workload("one", asking(1)), workload("big", asking(5)))
    )
    report = project.json("node", *NODE, "--replicas", "many=5")
    assert not report["fits"]
    assert (pods(report), pods(report, "pending")) == ({"many": 3, "one": 1, "big": 0}, {"many": 2, "one": 0, "big": 1})
    assert len({group["path"] for group in report["cgroups"] if group["level"] == "pod"}) == 4
    assert "3 pods would stay Pending: many and big" in prose(project.run("node", *NODE, "--replicas", "many=5"))


def test_daemon_sets_go_first_and_then_priority(project):
    high = workload("high", asking(2), "priorityClassName: high")
    project.write("a.yaml", documents(priority_class("high", 5), workload("low", asking(2)), high, daemon_set("logs")))
    assert pods(project.json("node", *NODE)) == {"logs": 1, "high": 1, "low": 0}


def test_max_pods(project):
    project.write("a.yaml", deployment(None))
    report = project.json("node", "--node", "cpu=1,memory=1Gi,max-pods=3", "--replicas", "api=4")
    assert (pods(report), pods(report, "lacks"), report["runs_out_first"]) == ({"api": 3}, {"api": "pods"}, "pods")


def test_daemon_sets_come_with_any_name(project):
    project.write("apps/a.yaml", documents(workload("api"), workload("web")))
    project.write("infra/logs.yaml", daemon_set("logs"))
    assert pods(project.json("node", *NODE, "--name", "api")) == {"logs": 1, "api": 1}
    assert pods(project.json("node", *NODE, "--replicas", "*=2")) == {"logs": 1, "api": 2, "web": 2}
    assert pods(project.json("node", *NODE, "--replicas", "logs=0")) == {"api": 1, "web": 1}
    assert "elsewhere are added: logs (infra/logs.yaml:3)" in prose(project.run("node", *NODE, "--unit", "apps"))


def test_what_cannot_be_placed_is_named(project):
    project.write("a.yaml", workload("refused", "{requests: {cpu: 2}, limits: {cpu: 1}}"))
    project.write("b.yaml", workload("vague", asking("'${CPU}'")))
    project.write("c.yaml", workload("elsewhere", asking(1), "nodeSelector: {pool: big}"))
    project.write("d.yaml", "apiVersion: v1\nkind: Pod\nspec: {containers: [\n")
    words = ("--node", "cpu=4,memory=8Gi,label.pool=small")
    report = project.json("node", *words)
    assert (report["pods"], len(report["not_checked"])) == ([], 1)
    reasons = {pod["name"]: pod["reason"] for pod in report["not_placed"]}
    assert reasons == {"refused": "refused", "vague": "unknown", "elsewhere": "node-selector"}
    result = project.run("node", *words)
    assert (result.code, result.out.count("Not placed")) == (0, 3)
    assert "left out d.yaml" in result.err


def test_alternatives_are_not_added_up(project):
    project.write("dev/a.yaml", documents(workload("api", asking(1)), daemon_set("debug")))
    project.write("prod/a.yaml", documents(workload("api", asking(2)), daemon_set("logs")))
    project.write("tools/a.yaml", workload("cron"))
    report = project.json("node", *NODE)
    assert (report["units"], report["other_units"]) == (["dev", "tools"], ["prod"])
    assert list(pods(report)) == ["debug", "api", "cron"]
    assert "--unit chooses one: `prod`" in prose(project.run("node", *NODE))
    chosen = project.json("node", *NODE, "--unit", "./prod/")
    assert (list(pods(chosen)), chosen["requests"]["cpu"]) == (["logs", "api"], "2100m")


@needs("kustomize")
def test_overlays_are_alternatives(project):
    project.write("base/api.yaml", deployment())
    project.write("base/kustomization.yaml", "resources: [api.yaml]\n")
    for name in ("dev", "prod"):
        project.write(f"{name}/kustomization.yaml", f"resources: [../base]\nnamespace: {name}\nnamePrefix: {name}-\n")
    assert len(project.json("node", *NODE)["pods"]) == 1
    assert pods(project.json("node", *NODE, "--unit", "prod")) == {"prod-api": 1}


def test_alternatives_within_a_folder(project):
    for name, cpu in (("a", 1), ("copy", 1), ("other", 2)):
        project.write(f"{name}.yaml", deployment(asking(cpu)))
    report = project.json("node", *NODE)
    assert report["requests"]["cpu"] == "1"
    assert [(pod["location"]["path"], pod["reason"]) for pod in report["not_placed"]] == [("other.yaml", "alternative")]


def test_namesakes_are_told_apart(project):
    namesakes = (workload("api", namespace="a"), workload("api", namespace="b"), workload("api", kind="StatefulSet"))
    project.write("a.yaml", documents(*namesakes))
    paths = [path for pod in project.json("node", *NODE)["pods"] for path in pod["cgroups"]]
    assert [path.rpartition("/")[2] for path in paths] == ["a_api", "b_api", "StatefulSet_api"]


def loads(project, *words):
    report = project.json("node", *NODE, *(word for busy in words for word in ("--busy", busy)))
    return {(load["name"], load["container"]): load["cores"]["v1"] for load in report["cpu_under_load"]}


def test_busy(project):
    sidecar = "initContainers: [{name: proxy, image: x, restartPolicy: Always, resources: {limits: {cpu: 250m}}}]"
    project.write("a.yaml", documents(workload("api", asking(1), sidecar), workload("batch", None)))
    assert loads(project, "batch") == {("batch", "app"): 4}
    assert loads(project, "api=1", "batch") == {("api", "app"): 1, ("batch", "app"): 3}
    assert loads(project, "api:proxy") == {("api", "proxy"): 0.25}
    assert loads(project, "batch", "system.slice") == {("batch", "app"): 3.2, ("system.slice", None): 0.8}
    assert len(loads(project)) == 3


def test_replicas_are_all_busy(project):
    project.write("a.yaml", deployment())
    (load,) = project.json("node", *NODE, "--replicas", "api=5", "--busy", "api=2")["cpu_under_load"]
    assert (load["pods"], load["cores"]) == (5, {"v1": 0.8, "v2": 0.8})


def test_the_orders_under_pressure(project):
    def limited(name, limit, *spec):
        return workload(name, f"{{requests: {{memory: 256Mi}}, limits: {{memory: {limit}}}}}", *spec)

    project.write(
        "a.yaml",
        documents(
            priority_class("high", 100),
            priority_class("usual", 10, default=True),
            workload("db", "{limits: {cpu: 1, memory: 1Gi}}"),
            limited("api", "4Gi", "priorityClassName: high"),
            limited("worker", "1Gi"),
            limited("stray", "512Mi", "priorityClassName: missing"),
            limited("dns", "2Gi", "priorityClassName: system-cluster-critical"),
        ),
    )
    report = project.json("node", *NODE)
    order = [(pod["name"], pod["priority"]) for pod in report["eviction_order"]]
    assert order == [("stray", None), ("worker", 10), ("api", 100), ("db", 10)]
    assert [pod["name"] for pod in report["never_evicted"]] == ["dns"]
    assert [pod["name"] for pod in report["oom_order"]] == ["api", "dns", "worker", "stray", "db"]
    assert [(pod["name"], pod["cores"]) for pod in report["exclusive_cores"]] == [("db", 1)]
    assert "PriorityClass missing is not known here" in project.run("node", *NODE).out


def test_measured_usage_changes_the_order(project):
    burstable = workload("api", "{requests: {memory: 256Mi}, limits: {memory: 1Gi}}")
    project.write("a.yaml", documents(burstable, workload("batch", None)))
    project.write(
        "top.txt",
        """
        POD                      NAME   CPU(cores)   MEMORY(bytes)
        api-7d9c8b6f5d-x2x7k     app    10m          900Mi
        batch-5b8f7c9d4b-qq4zp   app    10m          50Mi
        """,
    )
    assert [pod["name"] for pod in project.json("node", *NODE)["eviction_order"]] == ["batch", "api"]
    order = project.json("node", *NODE, "--usage", "top.txt")["eviction_order"]
    assert [(pod["name"], pod["excess"], pod["basis"]) for pod in order] == [
        ("api", "644Mi", "measured"),
        ("batch", "50Mi", "measured"),
    ]


def test_one_of_several_nodes(project):
    project.write("a.yaml", deployment())
    project.write(
        "nodes.txt", documents(node_object("w", "kubernetes.io/os: windows"), node_object("a"), node_object("b"))
    )
    assert "showing a, of 3 nodes" in project.run("node", "--node", "nodes.txt").err
    assert project.json("node", "--node", "nodes.txt", "--node-name", "b")["node"] == "b"
    assert "does not run Linux" in project.run("node", "--node", "nodes.txt", "--node-name", "w").err


def test_an_environment_brings_its_node(project):
    project.write("prod/api.yaml", deployment())
    project.write("samples/web.yaml", workload("web"))
    project.write(
        ".reslint.yaml",
        """
        nodes:
          small: {cpu: 1, memory: 2Gi}
          large: {cpu: 8, memory: 32Gi}
        environments:
          prod: {paths: [prod], node: large}
        """,
    )
    report = project.json("node")
    assert (report["node"], pods(report), report["other_units"]) == ("large", {"api": 1}, ["samples"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "needs a node"),
        ((*NODE, "--replicas", "api"), "whole number"),
        ((*NODE, "--replicas", "api=-1"), "whole number"),
        ((*NODE, "--replicas", "api=99999999999"), "whole number"),
        ((*NODE, "--replicas", "apy=2"), "did you mean `api`"),
        ((*NODE, "--replicas", "logs=2"), "one pod on a node"),
        ((*NODE, "--busy", "api=0"), "whole number"),
        ((*NODE, "--busy", "apy"), "did you mean `api`"),
        ((*NODE, "--busy", "api:ap"), "did you mean `app`"),
        ((*NODE, "--busy", "huge"), "no pod of it runs"),
        ((*NODE, "--unit", "prod"), "no workloads in such a unit"),
        ((*NODE, "--node-name", "b"), "no such node"),
        ((*NODE, "--usage", "absent.txt"), "no such file"),
    ],
)
def test_wrong_usage(project, words, message):
    project.write("a.yaml", documents(deployment(), daemon_set("logs"), workload("huge", asking(64))))
    result = project.run("node", *words)
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_an_empty_node(project):
    result = project.run("node", *NODE)
    assert result.code == 0
    assert "No workloads were found." in result.out
    assert "kubepods" in result.out


def test_long_and_odd_names_stay_whole_within_80_columns(project):
    project.write("a.yaml", documents(workload("q" * 63), workload('"[red]x\\e[31m"')))
    result = project.run("node", *NODE, "--replicas", "qq*=2")
    assert max(map(len, result.out.splitlines())) <= 80
    assert "[red]x\\x1b[31m" in result.out
    assert "…" not in result.out
    tree = project.run("node", *NODE, "--show", "cgroups").out
    assert tree.count("q") - tree.count("quota") == 63


@needs("helm", "kustomize")
@needs_shared(DEMO)
@pytest.mark.parametrize("folder", ["kubernetes-manifests", "release", "helm-chart", "kustomize", "."])
def test_microservices_demo(project, folder):
    words = (SHARED / DEMO / folder, "--node", "cpu=4,memory=16Gi,platform=gke")
    report = project.json("node", *words)
    requests = [pod["requests"]["cpu"] for pod in report["pods"] if pod["name"] == "frontend"]
    assert (requests, report["fits"]) == (["100m"], True)
    assert len(pods(report)) == len(report["pods"]) >= 10
    assert max(map(len, project.run("node", *words).out.splitlines())) <= 80
