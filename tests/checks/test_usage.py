import pytest

from tests.support import deployment, documents, limit_range

SIZED = "{requests: {cpu: 200m, memory: 320Mi}, limits: {cpu: 1, memory: 320Mi}}"


def findings(project, manifest, *rows):
    project.write("app.yaml", manifest)
    project.write("usage.csv", "workload,container,cpu,memory,throttled\n" + "".join(f"api,app,{r}\n" for r in rows))
    return project.findings("--usage", "usage.csv")


@pytest.mark.parametrize(
    ("resources", "row", "expected"),
    [
        (SIZED, "200m,250Mi,0", []),
        (SIZED, "249m,287Mi,24%", []),
        (SIZED, "250m,250Mi,", [("under-provisioned", "200m")]),
        (SIZED, "200m,288Mi,", [("under-provisioned", "320Mi")]),
        (
            "{requests: {cpu: 1, memory: 100Mi}, limits: {memory: 1Gi}}",
            "1000m,121Mi,",
            [("under-provisioned", "100Mi")],
        ),
        ("{requests: {cpu: 0, memory: 320Mi}, limits: {memory: 320Mi}}", "900m,250Mi,", []),
        (SIZED, "100m,250Mi,", [("over-provisioned", "200m")]),
        (SIZED, "101m,129Mi,", []),
        (SIZED, "200m,128Mi,", [("over-provisioned", "320Mi")]),
        (SIZED, "10m,250Mi,25%", [("cpu-throttling", "1")]),
    ],
)
def test_thresholds(project, resources, row, expected):
    found = findings(project, deployment(resources), row)
    assert [(finding["rule"], project.marked(finding["location"])) for finding in found] == expected


def test_one_snapshot_is_called_thin(project):
    assert "thin evidence" in findings(project, deployment(SIZED), "900m,,")[0]["message"]
    assert "(p90 of 2 samples)" in findings(project, deployment(SIZED), "900m,,", "800m,,")[0]["message"]


def test_a_default_is_reported_at_the_container(project):
    manifest = documents(deployment(""), limit_range("default: {cpu: 200m, memory: 256Mi}"))
    (finding,) = findings(project, manifest, "200m,250Mi,")
    assert project.marked(finding["location"]) == "app"
    assert project.marked(finding["related"][0]["location"]) == "256Mi"


def test_a_stated_heap_is_not_surplus(project):
    assert findings(project, deployment(SIZED) + "        command: [java, -Xmx200m]\n", "200m,50Mi,") == []


def test_measured_throttling_replaces_the_stated(project):
    manifest = deployment(SIZED) + "        env: [{name: GOMAXPROCS, value: '32'}]\n"
    (stated,) = findings(project, manifest, "200m,250Mi,")
    (measured,) = findings(project, manifest, "200m,250Mi,0.3", "200m,250Mi,0.5")
    assert stated["rule"] == measured["rule"] == "cpu-throttling"
    assert "in 40% of the periods" in measured["message"]


def test_piped_usage_serves_every_analysis_of_a_run(project):
    project.write("app.yaml", deployment(SIZED))
    project.commit()
    project.write("web.yaml", deployment("{limits: {cpu: 1, memory: 400m}}", name="web"))
    usage = "time,workload,container,cpu\n1,api,app,900m\n"
    code, _, err = project.run("check", "--usage", "-", "--since", "HEAD", "--fix", stdin=usage)
    assert code == 0 and "did not use `time`" in err
    assert "400Mi" in project.read("web.yaml")
