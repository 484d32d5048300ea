import pytest

from reslint.kube.oom import oom_score_adj
from tests.kube.build import app, init, pod, resources, sidecar

BOTH = "cpu=1 memory=1Gi"


def scores(admitted, capacity=16 * 2**30):
    return [oom_score_adj(admitted, container, capacity) for container in admitted.containers]


@pytest.mark.parametrize(
    ("admitted", "expected"),
    [
        (pod(app(BOTH, BOTH)), [-997]),
        (pod(app()), [1000]),
        (pod(app("memory=1Gi"), app("cpu=1")), [938, 999]),
        (pod(app("memory=1Mi"), app("memory=16Gi")), [999, 3]),
        (pod(app(), priority_class="system-node-critical"), [-997]),
        (pod(app(), priority_class="system-cluster-critical"), [1000]),
        # A sidecar is no likelier to be killed than the smallest app container.
        (pod(sidecar("memory=1Mi"), init("memory=1Mi"), app("memory=2Gi"), app("memory=4Gi")), [875, 999, 875, 750]),
        # The 4Gi that no container claims are shared out: 2Gi and 6Gi.
        (pod(app(), app("memory=4Gi"), resources=resources("memory=8Gi")), [875, 625]),
    ],
)
def test_scores_on_a_node_of_16_gibibytes(admitted, expected):
    assert scores(admitted) == expected


def test_only_a_burstable_container_with_a_memory_request_needs_the_node():
    assert scores(pod(app("memory=1Gi"), app()), None) == [None, 999]
