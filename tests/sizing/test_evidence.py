"""`size` leaves a value alone where the measurement does not justify a change."""

import json

import pytest

from tests.sizing.support import size, usage, write
from tests.support import deployment, documents
from tests.usage.test_read import POD, VPA, answer, series

LIMITED = "{requests: {cpu: 200m, memory: 512Mi}, limits: {memory: 512Mi}}"


def killed_pod(state="lastState", name=POD):
    status = {"containerStatuses": [{"name": "app", state: {"terminated": {"reason": "OOMKilled", "exitCode": 137}}}]}
    spec = f"spec:\n  containers:\n  - name: app\n    image: app\n    resources: {LIMITED}\n"
    return f"apiVersion: v1\nkind: Pod\nmetadata: {{name: {name}}}\n{spec}status: {json.dumps(status)}\n"


def skipped(project, *words):
    return [(one["resource"], one["reason"]) for w in size(project, *words)["workloads"] for one in w["skipped"]]


@pytest.mark.parametrize("state", ["state", "lastState"])
def test_a_pod_that_was_oom_killed_keeps_its_memory(project, state):
    project.write("pod.yaml", documents("a: [\n", killed_pod(state, "api")))
    usage(project, "api,app,200m,90Mi")
    ((resource, reason),) = skipped(project)
    assert resource == "memory" and "OOMKilled" in reason
    assert write(project) == []
    assert LIMITED in project.read("pod.yaml")
    assert "over-provisioned" not in project.rules("--usage", "usage.csv")


@pytest.mark.parametrize(
    "evidence",
    [
        killed_pod(),
        answer(series(1, __name__="kube_pod_container_status_last_terminated_reason", reason="OOMKilled")),
        answer(series(0, 1, __name__="container_oom_events_total")),
    ],
)
def test_a_kill_in_a_usage_file_counts_for_the_workload(project, evidence):
    project.write("app.yaml", deployment(LIMITED))
    project.write("kills.txt", evidence)
    usage(project, "api,app,200m,90Mi")
    assert "OOMKilled" in skipped(project, "--usage", "kills.txt")[0][1]
    usage(project, "api,app,200m,512Mi")
    assert write(project, "--usage", "kills.txt") == []
    assert project.read("app.yaml") == deployment(LIMITED.replace("512Mi", "640Mi"))


def test_memory_that_was_always_zero_is_no_measurement(project):
    project.write("app.yaml", deployment(LIMITED))
    usage(project, "api,app,200m,0Mi")
    assert "every sample is 0" in skipped(project)[0][1]


def vpa(cpu, memory, containers=("app",)):
    head = VPA.partition("    - containerName")[0]
    rows = (
        f"    - {{containerName: {name}, uncappedTarget: {{cpu: {cpu}, memory: {memory}}}}}\n" for name in containers
    )
    return head + "".join(rows)


@pytest.mark.parametrize("text", [vpa("25m", "262144k"), vpa("12m", "131072k", ("app", "log"))])
def test_a_vpa_at_its_floor_raises_nothing(project, text):
    small = deployment("{requests: {cpu: 10m, memory: 64Mi}, limits: {memory: 64Mi}}")
    project.write("app.yaml", small)
    project.write("usage.csv", text)
    assert [(resource, "at most" in reason) for resource, reason in skipped(project)] == [
        ("cpu", True),
        ("memory", True),
    ]
    assert write(project) == []
    assert project.read("app.yaml") == small
    assert project.rules("--usage", "usage.csv") == []


def test_a_vpa_at_its_floor_may_lower(project):
    project.write("app.yaml", deployment(LIMITED))
    project.write("usage.csv", vpa("25m", "262144k"))
    assert write(project) == []
    assert project.read("app.yaml") == deployment(LIMITED.replace("200m", "30m").replace("512Mi", "320Mi"))


CRON_JOB = """\
apiVersion: batch/v1
kind: CronJob
metadata: {name: backup}
spec:
  jobTemplate: {spec: {template: {spec: {containers: [{name: app, image: app, resources: {requests: {cpu: 1}}}]}}}}
"""


def test_many_short_runs_are_no_snapshot_and_their_idle_samples_do_not_count(project):
    project.write("app.yaml", CRON_JOB)
    rows = (f"backup-290123{run}-x7k2p app {800 * (run == 10)}m 100Mi\n" for run in range(10, 40))
    project.write("usage.csv", "".join(rows))
    (workload,) = size(project)["workloads"]
    assert workload["containers"][0]["recommended"]["requests"]["cpu"] == "800m"
    assert workload["containers"][0]["evidence"] == {"cpu": "samples", "memory": "samples"}
    assert [effect["kind"] for effect in workload["effects"]] == ["short-job"]


@pytest.mark.parametrize(("minutes", "is_sized"), [(5, False), (30, True)])
def test_a_rate_over_a_window_longer_than_the_run_lowers_nothing(project, minutes, is_sized):
    project.write("app.yaml", CRON_JOB)
    project.write("usage.csv", answer(series(*[0.2] * minutes, pod="backup-29012345-x7k2p", resource="cpu")))
    assert ["understates" in reason for _, reason in skipped(project)] == ([] if is_sized else [True])
    assert ("over-provisioned" in project.rules("--usage", "usage.csv")) == is_sized


@pytest.mark.parametrize(
    "table", ["workload,memory,status\napi,90Mi,OOMKilled", "workload,container,memory,why\napi,app,90Mi,OOMKilled"]
)
def test_a_kill_in_any_column_of_a_table_counts(project, table):
    project.write("app.yaml", deployment(LIMITED))
    project.write("usage.csv", table)
    assert "OOMKilled" in skipped(project)[0][1]


def test_usage_that_sizes_several_environments_gets_a_notice(project):
    for name in ("prod", "staging"):
        project.write(f"{name}/app.yaml", deployment(LIMITED))
    project.write(".reslint.yaml", "version: 1\nenvironments: {prod: {paths: [prod/]}, staging: {paths: [staging/]}}")
    usage(project, "api,app,200m,90Mi")
    words = "size", "--usage", "usage.csv", "--diff"
    assert "the same usage is taken for prod and staging" in project.run(*words).err
    assert "the same usage" not in project.run(*words, "--environment", "prod").err
