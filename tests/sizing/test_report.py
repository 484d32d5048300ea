import pytest

from reslint.engine.trial import Trial
from tests.sizing.support import size, usage, write
from tests.support import deployment, documents, limit_range, quota

LARGE = "{requests: {cpu: 1, memory: 1Gi}, limits: {memory: 1Gi}}"
HPA = """\
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: api}
spec: {scaleTargetRef: {kind: Deployment, name: api}, maxReplicas: 3}
"""


def sized(project, *manifests, rows=(), flags=()):
    project.write("app.yaml", documents(*manifests))
    usage(project, *rows)
    return size(project, *flags)


def recommended(report):
    return report["workloads"][0]["containers"][0]["recommended"]


def test_typical_cpu_peak_memory_and_the_total(project):
    rows = [f"api,app,{100 * n}m,{20 * n}Mi" for n in range(1, 11)]
    report = sized(project, deployment(LARGE, replicas=3), rows=rows)
    assert recommended(report) == {"requests": {"cpu": "900m", "memory": "256Mi"}, "limits": {"memory": "256Mi"}}
    assert report["workloads"][0]["containers"][0]["samples"] == {"cpu": 10, "memory": 10}
    assert report["totals"][0]["change"] == {"cpu": "-300m", "memory": "-2304Mi"}
    other = size(project, "--cpu-percentile", "50", "--memory-headroom", "100")
    assert recommended(other)["requests"] == {"cpu": "500m", "memory": "400Mi"}


def test_alternatives_are_not_added_up(project):
    project.write("a/app.yaml", deployment(LARGE))
    project.write("b/app.yaml", deployment(LARGE, replicas=2))
    usage(project)
    assert [(total["of"], total["now"]["cpu"]) for total in size(project)["totals"]] == [("a", "1"), ("b", "2")]
    assert "  - b, 2 pods: frees 1600m CPU, frees 1.5Gi memory\n" in project.run("size", "--usage", "usage.csv").out


@pytest.mark.parametrize(
    ("resources", "policy", "limit"),
    [
        (LARGE, "", None),
        ("{limits: {cpu: 2}}", "", "2"),
        ("{limits: {cpu: 100m}}", "", "400m"),
        (LARGE, quota("limits.cpu: 9"), "400m"),
        (LARGE, quota("requests.cpu: 9"), None),
        (LARGE, limit_range("maxLimitRequestRatio: {cpu: 1.5}"), "300m"),
        ("", limit_range("default: {cpu: 100m}, max: {cpu: 350m}"), "350m"),
    ],
)
def test_a_cpu_limit_is_set_only_where_it_must_be(project, resources, policy, limit):
    report = sized(project, deployment(resources), policy)
    assert recommended(report)["limits"].get("cpu") == limit
    assert write(project) == []
    assert project.json("explain")["workloads"][0]["limits"].get("cpu") == limit


@pytest.mark.parametrize(
    ("manifest", "kind", "words"),
    [
        (deployment("{limits: {cpu: 1, memory: 1Gi}}"), "qos", "from Guaranteed to Burstable"),
        (documents(deployment(LARGE), HPA), "hpa", "above 176m of CPU each, not 880m"),
        (deployment(LARGE) + "        command: [java, -XX:MaxRAMPercentage=50]\n", "heap", "from 512Mi to 128Mi"),
        (deployment("{requests: {cpu: 1}, limits: {memory: 200Mi}}"), "capped", "peaked at its memory limit"),
    ],
)
def test_effects(project, manifest, kind, words):
    (effect,) = sized(project, manifest)["workloads"][0]["effects"]
    assert effect["kind"] == kind
    assert words in effect["message"]


@pytest.mark.parametrize(
    ("more", "rule"),
    [
        ("---\n" + limit_range("min: {memory: 512Mi}"), "limit-range-violation"),
        ("        command: [java, -Xmx512m]\n", "heap-too-large"),
    ],
)
def test_what_would_break_is_said_and_not_written(project, more, rule):
    problems = sized(project, deployment(LARGE) + more)["workloads"][0]["problems"]
    assert {(problem["rule"], problem["blocks"]) for problem in problems} == {(rule, True)}
    (reason,) = write(project)
    assert rule in reason
    assert project.read("app.yaml") == deployment(LARGE.replace("cpu: 1", "cpu: 200m")) + more


def test_a_quota_takes_the_recommendations_together(project):
    """1200m today. With one down to 100m there is room for one of the two that want 900m, and not for both."""
    cpu = {"a": "100m", "b": "100m", "c": "1"}
    manifests = [deployment(f"{{requests: {{cpu: {cpu[n]}}}}}", name=n, kind="StatefulSet") for n in cpu]
    rows = ["a,app,900m,", "b,app,900m,", "c,app,100m,"]
    report = sized(project, *manifests, quota("requests.cpu: 1200m"), rows=rows)
    assert [problem["rule"] for problem in report["problems"]] == ["quota-exceeded"]
    assert len(write(project)) == 1
    assert [w["requests"]["cpu"] for w in project.json("explain")["workloads"]] == ["900m", "100m", "100m"]


def test_a_placeholder_is_not_sized(project):
    (workload,) = sized(project, deployment("{requests: {cpu: '${CPU}'}}"))["workloads"]
    assert [skipped["resource"] for skipped in workload["skipped"]] == ["cpu"]


def test_the_text_fits_80_columns_and_calls_one_snapshot_thin(project):
    name = "a-long-name-" * 5 + "x"
    sized(project, deployment(LARGE, name=name).replace("name: app", f"name: {name}"), rows=[f"{name},{name},1m,9Gi"])
    out = project.run("size", "--usage", "usage.csv").out
    assert max(map(len, out.splitlines())) <= 80
    assert "thin evidence" in out
    assert "frees 990m" in out
    assert "needs 10.25Gi more" in out


@pytest.mark.parametrize(
    "words", [[], ["--usage", "absent"], ["--usage", "usage.csv", "--diff", "--write"], ["--cpu-percentile", "0"]]
)
def test_wrong_usage(project, words):
    usage(project)
    assert project.run("size", *words).code == 2


def test_a_tight_quota_is_not_judged_once_for_each_workload(project, monkeypatch):
    """There is room for 1000m more, which the ten smallest changes of 100m take."""
    judged = []
    of_quota = Trial.of_quota
    monkeypatch.setattr(Trial, "of_quota", lambda *arguments: judged.append(1) or of_quota(*arguments))
    names = [f"w{number}" for number in range(100)]
    manifests = [deployment("{requests: {cpu: 100m}}", name=name, kind="StatefulSet") for name in names]
    rows = [f"{name},app,{200 if number % 10 == 0 else 300 + 10 * (number % 7)}m," for number, name in enumerate(names)]
    report = sized(project, *manifests, quota("requests.cpu: 11"), rows=rows, flags=["--diff"])
    assert [left["name"] for left in report["left"]] == [name for name in names if not name.endswith("0")]
    assert len(judged) < 25


def test_usage_may_come_from_standard_input(project):
    project.write("app.yaml", deployment(LARGE))
    report = project.json("size", "--usage", "-", "--write", stdin="workload,container,cpu\napi,app,200m\n")
    assert report["left"] == [] and "cpu: 200m" in project.read("app.yaml")


def test_a_memory_limit_above_the_request(project):
    report = sized(project, deployment(LARGE), flags=["--memory-limit-ratio", "1.5"])
    assert recommended(report) == {"requests": {"cpu": "200m", "memory": "256Mi"}, "limits": {"memory": "384Mi"}}


def test_the_cost_a_month(project):
    """A pod takes half of a node's CPU now, and then a tenth. The node costs 0.1 for each of 730 hours."""
    node = ["--node", "cpu=2,memory=16Gi,reserved-cpu=0,price=0.1"]
    report = sized(project, deployment(LARGE, replicas=2), flags=node)
    assert report["totals"][0]["cost"] == {"now": 73, "recommended": 14.6, "change": -58.4}
    assert "saves 58.40" in project.run("size", "--usage", "usage.csv", *node).out
    assert size(project)["totals"][0]["cost"] is None


def test_the_answer_comes_first_and_the_caveats_last(project):
    names = [f"w{number}" for number in range(1, 16)]
    manifests = [deployment(LARGE, name=name, replicas=int(name[1:])) for name in names]
    sized(project, *manifests, deployment(name="idle"), rows=[f"{name},app,200m,200Mi" for name in names])
    out = project.run("size", "--usage", "usage.csv").out
    lines = out.splitlines()
    assert lines[0] == "15 of 15 measured workloads should be resized."
    assert "frees 96" in "".join(lines[:6])
    assert [line.split()[1] for line in lines if line.startswith("Deployment")] == names[:4:-1]
    assert "5 more workloads" in out
    assert lines[-1].endswith("Not measured: Deployment idle.") and "2 caveats" in lines
    assert "Deployment w1 " in project.run("size", "--usage", "usage.csv", "--verbose").out


def test_markdown_keeps_names_as_text(project):
    sized(project, deployment(LARGE).replace("name: app", "name: a|b"), rows=["api,a|b,200m,200Mi"])
    lines = project.run("size", "--usage", "usage.csv", "--format", "markdown", "--diff").out.splitlines()
    assert lines[0] == "**1 of 1 measured workload should be resized.**"
    assert "| 1 pod | CPU requests | 1 | 200m | frees 800m |" in lines
    assert "|  | a\\|b | memory limit | 1Gi | 200Mi | 256Mi | 1 \\(thin\\) |" in lines
    assert "### Would change 1 file" in lines
