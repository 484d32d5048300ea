import pytest

from tests.checks.support import GUARANTEED, container, init, only, pod, rules
from tests.support import HEALTHY, limit_range

LOOSE = "{requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: 1500m, memory: 400M}}"


def select(rule):
    return "--extend-select", rule


def test_opinions_are_off_by_default(project):
    assert rules(project, pod(LOOSE), pod(HEALTHY, name="other")) == []


@pytest.mark.parametrize(
    ("rule", "resources", "marked", "says"),
    [
        ("cpu-limit-set", LOOSE, "1500m", "allows 150 ms of CPU time in every 100 ms"),
        ("missing-cpu-limit", HEALTHY, "app", "no CPU limit is set"),
        ("missing-cpu-limit", "{limits: {cpu: 0, memory: 1Gi}}", "0", "a CPU limit of 0 is no limit"),
        ("memory-limit-above-request", LOOSE, "400M", "memory limit 400M is above the request of 128Mi"),
        ("high-overcommit", LOOSE, "1500m", "CPU limit 1500m is 15 times the request of 100m"),
        ("not-guaranteed", HEALTHY, "app", "Burstable, not Guaranteed: container app has no CPU limit"),
        ("not-guaranteed", LOOSE, "100m", "a CPU request of 100m and a limit of 1500m, and a memory request of 128Mi"),
    ],
)
def test_an_opinion(project, rule, resources, marked, says):
    found = only(project, pod(resources), flags=select(rule))
    assert (found.rule, found.level, found.marked) == (rule, "warning", marked)
    assert says in found.message


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        ("cpu-limit-set", pod(spec=init("{limits: {cpu: 100m}}"))),
        ("cpu-limit-set", pod("{limits: {cpu: 0, memory: 1Gi}}")),
        ("missing-cpu-limit", pod(LOOSE, spec=init())),
        ("missing-cpu-limit", pod(spec="resources: {limits: {cpu: 1}}")),
        ("memory-limit-above-request", pod("{requests: {cpu: 1}, limits: {memory: 1Gi}}")),
        ("high-overcommit", pod("{requests: {cpu: 100m, memory: 256Mi}, limits: {cpu: 1, memory: 1Gi}}")),
        ("not-guaranteed", pod(GUARANTEED)),
        ("not-guaranteed", pod(spec=f"resources: {GUARANTEED[:-1]}, requests: {{cpu: 1, memory: 1Gi}}}}")),
    ],
)
def test_an_opinion_that_is_met(project, rule, text):
    assert rules(project, text, flags=select(rule)) == []


def test_a_default_limit_is_traced_to_its_limit_range(project):
    found = only(project, pod(), limit_range("default: {cpu: 250m}"), flags=select("cpu-limit-set"))
    assert (found.marked, found.related) == ("app", [("the container sets no CPU limit, so it gets this one", "250m")])


def test_the_period_changes_the_milliseconds(project):
    found = only(project, pod(LOOSE), flags=(*select("cpu-limit-set"), "--cpu-period", "10000"))
    assert "allows 15 ms of CPU time in every 10 ms" in found.message


def test_not_guaranteed_is_one_finding_a_pod(project):
    found = only(project, pod(others=container("other")), flags=select("not-guaranteed"))
    assert found.message.endswith("container other must change too")


def test_an_opinion_yields_to_a_mistake(project):
    assert rules(project, pod(GUARANTEED, spec=init()), flags=select("not-guaranteed")) == ["guaranteed-qos-lost"]
    refused = pod("{requests: {cpu: 2}, limits: {cpu: 1, memory: 1Gi}}")
    assert rules(project, refused, flags=select("cpu-limit-set")) == ["request-exceeds-limit"]


def test_opposite_opinions_cannot_both_be_selected(project):
    project.write("app.yaml", pod())
    result = project.run("check", *select("cpu-limit-set,missing-cpu-limit"))
    assert result.code == 2
    assert "missing-cpu-limit" in result.err
