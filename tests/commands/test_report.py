"""What `reslint report` gathers, and where it may write. tests/output/test_page.py looks at the page."""

import pytest

from reslint import api
from tests.support import TESTDATA, deployment, documents, needs, quota


def with_cpu(cpu, **more):
    return deployment(f"{{requests: {{cpu: {cpu}, memory: 1Gi}}, limits: {{memory: 1Gi}}}}", namespace="shop", **more)


def cores(charges):
    return charges.steady["requests.cpu"].value


def test_alternatives_are_never_added_up(project):
    project.write("small/api.yaml", with_cpu(1))
    project.write("large/api.yaml", with_cpu(4))
    project.write("common/db.yaml", documents(with_cpu(10, name="db"), quota("requests.cpu: 20", namespace="shop")))
    environments = api.report(api.Project()).environments
    assert sorted(cores(one.charges) for one in environments) == [11, 14]
    for one in environments:
        [namespace] = one.namespaces
        assert cores(namespace.quotas[0].charges) == cores(one.charges)


def test_guesses_beyond_twelve_are_counted(project):
    for number in range(1, 16):
        project.write(f"choice-{number}/api.yaml", with_cpu(number))
    assert "leaves out 3 further choices" in project.run("report", "-o", "-").out


@needs("kustomize")
def test_each_declared_environment_has_its_own_quota():
    environments = api.report(api.Project([TESTDATA / "examples" / "two-clusters"])).environments
    assert len(environments) == 2
    assert [[one.ref.environment for one in page.namespaces] for page in environments] == [
        [page.name] for page in environments
    ]


def test_a_quota_on_claims_alone_is_shown(project):
    claim = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}\n"
    claim += "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 5Gi}}}\n"
    project.write("a.yaml", documents(claim, quota("requests.storage: 20Gi")))
    assert "25%" in project.run("report", "-o", "-").out


def test_usage_of_only_some_containers_is_marked(project):
    project.write("a.yaml", with_cpu(1) + "      - {name: proxy, image: example.com/proxy:1}\n")
    project.write("top.txt", "NAMESPACE POD NAME CPU(cores) MEMORY(bytes)\nshop api-7d9f8b6c5d-x7k2p app 250m 64Mi\n")
    assert "≥ 250m" in project.run("report", "-o", "-", "--usage", "top.txt").out


@pytest.mark.parametrize("text", ["", deployment(None), deployment(replicas=0), with_cpu(-1), with_cpu(9999), "a: ["])
def test_a_page_is_written_whatever_the_findings(project, text):
    project.write("a.yaml", text)
    assert project.run("report", "-o", "report.html", "--node", "cpu=4,memory=16Gi").code == 0
    assert project.read("report.html").endswith("</html>\n")
    assert str(project.path) not in project.read("report.html")


@pytest.mark.parametrize("name", ["report.html", "page.yaml", "chart/files/report.html"])
def test_it_replaces_an_earlier_page(project, name):
    project.write("chart/Chart.yaml", "apiVersion: v2\nname: chart\nversion: 1.0.0\n")
    project.write("chart/files/keep.txt", "text")
    for workload in ("earlier", "successor"):
        project.write("a.yaml", deployment(name=workload))
        assert project.run("report", "a.yaml", "-o", name).code == 0
    assert "successor" in project.read(name)


@pytest.mark.parametrize("name", ["a.yaml", "chart/files/index.html"])
def test_it_does_not_replace_an_input(project, name):
    project.write("a.yaml", deployment())
    project.write("chart/Chart.yaml", "apiVersion: v2\nname: chart\nversion: 1.0.0\n")
    project.write("chart/files/index.html", '<!doctype html>\n<html lang="en">')
    before = project.read(name)
    result = project.run("report", "a.yaml", "-o", name)
    assert (result.code, project.read(name)) == (2, before)
    assert "was not overwritten" in result.err


def test_pods_that_find_no_node_are_named_at_the_top(project):
    project.write("a.yaml", with_cpu(8))
    header, _, _ = project.run("report", "-o", "-", "--node", "cpu=4,memory=16Gi").out.partition("</header>")
    assert "Some pods find no node at rest." in header


def test_it_asks_where_to_write(project):
    result = project.run("report")
    assert result.code == 2
    assert "--output" in result.err
