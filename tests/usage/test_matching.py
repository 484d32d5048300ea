import pytest

from reslint.usage.pod_names import is_cut_short, is_ending
from tests.support import deployment, documents
from tests.usage.test_read import POD, VPA


def matched(project, manifests, usage, *flags):
    project.write("app.yaml", documents(*manifests))
    project.write("usage.txt", usage)
    report = project.json("size", "--usage", "usage.txt", *flags)
    used = {(w["namespace"], w["name"]): w["containers"][0]["used"]["cpu"] for w in report["workloads"]}
    return used, [(left["name"], left["container"], left["reason"]) for left in report["unmatched"]]


@pytest.mark.parametrize(
    ("kind", "ending", "fits"),
    [
        ("Deployment", "7d9f8b6c5d-x7k2p", True),
        ("Deployment", "1234567890-x7k2p", True),
        ("Deployment", "worker-x7k2p", False),
        ("Deployment", "v2-x7k2p", False),
        ("Deployment", "x7k2p", False),
        ("StatefulSet", "12", True),
        ("StatefulSet", "backup-0", False),
        ("DaemonSet", "x7k2p", True),
        ("DaemonSet", "redis", False),
        ("Job", "3-x7k2p", True),
        ("CronJob", "29012345-x7k2p", True),
        ("Pod", "x7k2p", False),
        ("PyTorchJob", "0", True),
    ],
)
def test_endings(kind, ending, fits):
    assert is_ending(kind, "api", ending) == fits


def test_generated_names():
    assert is_ending("Pod", "api-", "x7k2p")
    assert is_ending("Job", "api-", "m4qzt-x7k2p")
    assert not is_ending("Job", "api-", "x7k2p")


@pytest.mark.parametrize("length", [50, 57, 62])
def test_names_cut_to_63_characters(length):
    name = "a" * length
    pod = f"{name}-7d9f8b6c5d-"[:58] + "x7k2p"
    assert is_cut_short("Deployment", name, pod)
    assert not is_cut_short("Deployment", "a" * 40, pod)


def test_a_name_is_not_taken_for_a_prefix_of_another(project):
    usage = (
        f"{POD} app 10m 9Mi\napi-v2-7d9f8b6c5d-x7k2p app 20m 9Mi\napi-v3-7d9f8b6c5d-x7k2p app 30m 9Mi\n{POD} x 1m 1Mi"
    )
    used, left = matched(project, [deployment(), deployment(name="api-v2")], usage)
    assert used == {(None, "api"): "10m", (None, "api-v2"): "20m"}
    assert [one[:2] for one in left] == [(POD, "x"), ("api-v3-7d9f8b6c5d-x7k2p", None)]


def test_namespaces_keep_namesakes_apart(project):
    manifests = [deployment(namespace="a"), deployment(namespace="b")]
    used, left = matched(project, manifests, f"a {POD} app 10m 9Mi\nb {POD} app 20m 9Mi\nc {POD} app 30m 9Mi")
    assert (used, len(left)) == ({("a", "api"): "10m", ("b", "api"): "20m"}, 1)


@pytest.mark.parametrize(
    ("manifests", "usage"),
    [
        ([deployment(namespace="a"), deployment(namespace="b")], f"{POD} app 20m 9Mi"),
        ([deployment()], f"a {POD} app 10m 9Mi\nb {POD} app 20m 9Mi"),
    ],
)
def test_a_namespace_in_doubt_takes_the_flag(project, manifests, usage):
    used, left = matched(project, manifests, usage)
    assert used == {}
    assert "--namespace" in left[0][2]
    assert matched(project, manifests, usage, "-n", "b")[0] == {("b", "api"): "20m"}


def test_a_whole_pod_stands_only_for_a_single_container(project):
    assert matched(project, [deployment()], f"{POD} 10m 9Mi")[0] == {(None, "api"): "10m"}
    used, left = matched(project, [deployment() + "      - {name: log, image: log}\n"], f"{POD} 10m 9Mi")
    assert used == {}
    assert "--containers" in left[0][2]


def test_samples_go_before_a_vpa(project):
    project.write("vpa.txt", VPA)
    assert matched(project, [deployment()], VPA)[0] == {(None, "api"): "250m"}
    assert matched(project, [deployment()], f"{POD} app 10m 9Mi", "--usage", "vpa.txt")[0] == {(None, "api"): "10m"}
