import pytest

from tests.support import deployment, documents, limit_range

SCALER = """\
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: api}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}, minReplicas: 3, maxReplicas: 30}
"""


def marked(project, bounds, *texts):
    project.write(".reslint.yaml", f"rules: {{outside-bounds: {{{bounds}}}}}")
    project.write("api.yaml", documents(*texts))
    return [project.marked(finding["location"]) for finding in project.findings("--select", "outside-bounds")]


@pytest.mark.parametrize(
    ("bounds", "expected"),
    [
        ("max-cpu-request: 499m", ["500m"]),
        ("min-cpu-request: 0.5, max-cpu-request: 500m, min-cpu-limit: 2, max-memory-limit: 2048Mi", []),
        ("min-cpu-request: 1, max-cpu-limit: 1", ["500m", "2"]),
        ("min-memory-request: 1.5Gi, max-memory-limit: 2G", ["1Gi", "2Gi"]),
        ("min-cpu-limit: 3, max-memory-request: 1G, min-memory-limit: 3Gi", ["1Gi", "2", "2Gi"]),
    ],
)
def test_amounts(project, bounds, expected):
    resources = "{requests: {cpu: 500m, memory: 1Gi}, limits: {cpu: 2, memory: 2Gi}}"
    assert marked(project, bounds, deployment(resources)) == expected


def test_values_after_defaults(project):
    assert marked(project, "max-cpu-request: 4", deployment("{limits: {cpu: 8}}")) == ["8"]
    assert marked(project, "max-cpu-limit: 4", deployment(None), limit_range("default: {cpu: 8}")) == ["app"]
    assert marked(project, "max-cpu-limit: 4, min-cpu-request: 1", deployment(None)) == []
    assert marked(project, "max-cpu-limit: 4", deployment("{limits: {cpu: 0}}")) == ["0"]


def test_replicas(project):
    assert marked(project, "min-replicas: 2", deployment(replicas=1)) == ["1"]
    assert marked(project, "min-replicas: 2", deployment(replicas=None)) == ["api"]
    assert marked(project, "min-replicas: 2", deployment(replicas="'${COUNT}'")) == []
    assert marked(project, "min-replicas: 2, max-replicas: 20", deployment(replicas=None), SCALER) == ["30"]
    assert marked(project, "min-replicas: 4", deployment(replicas=None), SCALER) == ["3"]
    for kind in ("DaemonSet", "Job"):
        assert marked(project, "min-replicas: 2", deployment(replicas=None, kind=kind)) == []


def test_an_override_adds_bounds_and_the_help_is_shown(project):
    config = """
        rules: {outside-bounds: {max-cpu-request: 4, help: ask the platform team}}
        overrides: [{namespaces: [prod], rules: {outside-bounds: {min-replicas: 2}}}]
    """
    project.write(".reslint.yaml", config)
    for namespace in ("dev", "prod"):
        project.write(f"{namespace}.yaml", deployment(namespace=namespace))
    [finding] = project.findings()
    assert finding["location"]["path"] == "prod.yaml"
    assert finding["help"].endswith("; ask the platform team")


def test_bounds_that_cross_are_refused(project):
    project.write(".reslint.yaml", "rules: {outside-bounds: {min-cpu-limit: 2, max-cpu-limit: 1500m}}")
    assert "`min-cpu-limit` is above `max-cpu-limit`" in project.run("check").err
