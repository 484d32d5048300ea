import pytest

from reslint.kube.fit import copies, selects
from reslint.kube.node import allocatable, guesses_max_pods
from reslint.kube.quantity import GIB, MIB
from tests.node_support import node, pod


@pytest.mark.parametrize("platform", ["gke", "eks", "gke-1.37"])
@pytest.mark.parametrize(("cores", "reserved"), [(1, 60), (2, 70), (4, 80), (8, 90), (16, 110)])
def test_cpu_reserved_by_gke_and_eks(platform, cores, reserved):
    assert allocatable(node(f"cpu={cores},memory=16Gi,platform={platform}")).cpu == cores * 1000 - reserved


@pytest.mark.parametrize(
    ("cores", "reserved"), [(1, 60), (2, 100), (4, 140), (8, 180), (16, 260), (32, 420), (64, 740)]
)
def test_cpu_reserved_by_aks(cores, reserved):
    assert allocatable(node(f"cpu={cores},memory=16Gi,platform=aks")).reserved_cpu == reserved


def test_newer_gke_pools_reserve_at_most_one_core():
    assert allocatable(node("cpu=416,memory=16Gi,platform=gke")).reserved_cpu == 80 + 1030
    assert allocatable(node("cpu=416,memory=16Gi,platform=gke-1.37")).reserved_cpu == 1000


@pytest.mark.parametrize(
    ("description", "reserved", "threshold"),
    [
        ("memory=16Gi", 0, 100),
        ("memory=1000Mi,platform=gke", 255, 100),
        ("memory=4Gi,platform=gke", 1024, 100),
        ("memory=16Gi,platform=gke", 2663, 100),  # 1024 + 819.2 + 819.2
        ("memory=256Gi,platform=gke", 12166, 100),  # 2662.4 + 6881.28 + 2621.44
        ("memory=16Gi,platform=gke-1.37", 15 * 110 + 500, 100),
        ("memory=4Gi,platform=gke-1.37", 1024, 100),
        ("memory=8Gi,platform=eks,max-pods=29", 574, 100),
        ("memory=8Gi,platform=aks,max-pods=30", 650, 100),
        ("memory=4Gi,platform=aks,max-pods=70", 1024, 100),
        ("memory=4Gi,platform=aks-1.28", 1024, 750),
        ("memory=16Gi,platform=gke,reserved-memory=1Gi", 1024, 100),
    ],
)
def test_memory_reserved(description, reserved, threshold):
    given = node(f"cpu=2,{description}")
    room = allocatable(given)
    assert (room.reserved_memory, room.eviction_threshold) == (reserved * MIB, threshold * MIB)
    assert room.memory == given.memory - (reserved + threshold) * MIB


def test_max_pods_is_a_guess_only_where_it_matters():
    assert guesses_max_pods(node("cpu=2,memory=8Gi,platform=eks"))
    for rest in ("platform=eks,max-pods=29", "platform=eks,reserved-memory=1Gi", "platform=gke"):
        assert not guesses_max_pods(node(f"cpu=2,memory=8Gi,{rest}"))


@pytest.mark.parametrize(
    ("cpu", "memory", "expected"),
    [
        (250, 0, (4, "cpu")),
        (251, 0, (3, "cpu")),
        (100, GIB, (2, "memory")),
        (0, 0, (30, "pods")),
        (1001, 0, (0, "cpu")),
    ],
)
def test_copies(cpu, memory, expected):
    assert copies({"cpu": cpu, "memory": memory, "pods": 1}, {"cpu": 1000, "memory": 2 * GIB, "pods": 30}) == expected


@pytest.mark.parametrize(
    ("selector", "labels", "expected"),
    [
        ({}, {}, True),
        ({"pool": "big"}, {}, None),
        ({"pool": "big"}, {"pool": "big", "zone": "a"}, True),
        ({"pool": "big"}, {"pool": "small"}, False),
        ({"pool": "big"}, {"zone": "a"}, False),
        ({"kubernetes.io/os": "linux"}, {}, True),
        ({"kubernetes.io/os": "linux"}, {"pool": "big"}, True),
        ({"kubernetes.io/os": "windows"}, {}, False),
        ({"kubernetes.io/os": "windows"}, {"kubernetes.io/os": "windows"}, True),
    ],
)
def test_node_selector(selector, labels, expected):
    assert selects(pod(node_selector=selector), node("cpu=1,memory=1Gi")._replace(labels=labels)) is expected
