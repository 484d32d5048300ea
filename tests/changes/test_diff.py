import pytest

from tests.layouts import base, chart, overlay, sized
from tests.support import deployment, documents, limit_range, needs, quota


def total(project, *words):
    figures = project.json("diff", "HEAD", *words)["total"]
    return figures["requests.cpu"], figures["requests.memory"]


def summary(project):
    return project.json("diff", "HEAD")["summary"]


def statuses(project):
    return [(one["name"], one["status"]) for one in project.json("diff", "HEAD")["workloads"]]


@pytest.fixture
def shop(project):
    """From 8.5 to 11.5 of 12 CPUs."""
    project.write("quota.yaml", quota("requests.cpu: 12, requests.memory: 64Gi", namespace="shop"))
    project.write("db.yaml", deployment(sized("6500m", "8Gi"), name="db", namespace="shop"))
    project.write("api.yaml", deployment(sized(1, "4Gi"), namespace="shop", replicas=2))
    project.commit()
    project.write("api.yaml", deployment(sized(1, "4Gi"), namespace="shop", replicas=5))
    return project


@pytest.mark.parametrize("format", ["text", "json", "markdown"])
def test_the_sum(shop, format):
    code, out, err = shop.run("diff", "HEAD", "--format", format)
    assert (code, err) == (0, "")
    assert "+3 CPU, +12Gi; shop goes from 71% to 96% of its quota" in out


def test_json(shop):
    data = shop.json("diff", "HEAD")
    [workload], [namespace] = data["workloads"], data["namespaces"]
    assert (data["version"], data["base"]) == (1, shop.git("rev-parse", "HEAD").strip())
    assert [workload[side]["replicas"] for side in ("before", "after")] == [2, 5]
    assert workload["after"]["requests"] == {"cpu": "1", "memory": "4Gi"}
    assert [(one["key"], one["before"]["headroom"], one["after"]["headroom"]) for one in namespace["quotas"]] == [
        ("requests.cpu", "3500m", "500m"),
        ("requests.memory", "48Gi", "36Gi"),
    ]


def test_paths_choose_what_is_shown(shop):
    assert total(shop, "api.yaml") == ("3", "12Gi")
    assert total(shop, "db.yaml") == ("0", "0")


def test_no_change_in_moving_and_respelling(shop):
    shop.commit()
    (shop.path / "api.yaml").unlink()
    shop.write("apps/api.yaml", deployment(sized("1000m", "4096Mi"), namespace="shop", replicas=5))
    assert summary(shop).startswith("No change")


def test_added_and_removed(shop):
    shop.commit()
    (shop.path / "db.yaml").unlink()
    shop.write("web.yaml", deployment(sized("500m", "1Gi"), name="web", namespace="shop"))
    assert statuses(shop) == [("db", "removed"), ("web", "added")]
    assert "-6 CPU, -7Gi; shop goes from 96% to 46%" in summary(shop)


def test_a_quota_alone(shop):
    shop.commit()
    shop.write("quota.yaml", quota("requests.cpu: 23, requests.memory: 64Gi", namespace="shop"))
    assert summary(shop) == "Requests at rest: no change; shop goes from 96% to 50% of its quota."
    shop.write("quota.yaml", quota("requests.cpu: 10", name="new", namespace="shop"))
    assert "shop is at 115% of its quota" in summary(shop)


def test_defaults_and_qos(project):
    project.write("api.yaml", deployment(None, namespace="shop"))
    project.commit()
    project.write("limits.yaml", limit_range("default: {cpu: 250m, memory: 1Gi}", namespace="shop"))
    assert total(project) == ("250m", "1Gi")
    assert "QoS class BestEffort → Guaranteed" in " ".join(project.run("diff", "HEAD").out.split())


def test_a_workload_that_breaks_is_no_saving(shop):
    shop.write("api.yaml", deployment(sized(1, "4GB"), namespace="shop", replicas=2))
    assert "Kubernetes now refuses the pods of 1 workload" in summary(shop)
    shop.write("api.yaml", deployment(sized("'${CPU}'", "4Gi"), namespace="shop", replicas=2))
    assert "1 workload with unknown values" in summary(shop)


@pytest.mark.parametrize("path", ["api.yaml", "quota.yaml"])
def test_a_file_that_breaks_has_removed_nothing(shop, path):
    shop.commit()
    shop.write(path, shop.read(path) + "  a: b: c\n")
    data = shop.json("diff", "HEAD")
    assert (data["workloads"], data["namespaces"]) == ([], [])
    assert data["summary"].endswith("; 1 file not compared.")


def test_alternatives_are_not_added_up(project):
    def write(**cpus):
        for folder, cpu in cpus.items():
            project.write(f"{folder}/api.yaml", deployment(sized(cpu)))

    write(dev=1, prod=1)
    project.write("other/web.yaml", deployment(sized(1), name="web"))
    project.commit()
    write(dev=2, prod=4)
    project.write("other/web.yaml", deployment(sized(2), name="web"))
    assert summary(project) == "Requests at rest: +4 CPU (of alternatives, the largest change)."


@needs("kustomize")
@pytest.mark.parametrize(("namespaces", "cpu"), [((None, None), "1"), (("a", "a"), "1"), (("a", "b"), "2")])
def test_overlays_add_up_only_in_different_namespaces(project, namespaces, cpu):
    base(project, deployment(sized(1)))
    for name, namespace in zip(("dev", "prod"), namespaces, strict=True):
        overlay(project, name, namespace=namespace)
    project.commit()
    base(project, deployment(sized(2)))
    assert total(project)[0] == cpu
    assert [one["unit"] for one in project.json("diff", "HEAD")["workloads"]] == ["dev", "prod"]


@needs("helm")
def test_values_files_are_alternatives_whatever_they_change(project):
    template = documents(*(deployment(sized(1), name=name, replicas=f"{{{{ .Values.{name} }}}}") for name in "ab"))
    chart(project, template=template)
    for name in ("values", "values-dev", "values-prod"):
        project.write(f"chart/{name}.yaml", "{a: 1, b: 1}")
    project.commit()
    project.write("chart/values-dev.yaml", "{a: 2, b: 1}")
    project.write("chart/values-prod.yaml", "{a: 1, b: 3}")
    assert total(project)[0] == "2"


@needs("helm")
def test_a_new_environment_is_added(project):
    chart(project)
    project.commit()
    project.write("prod.yaml", "replicas: 3\n")
    project.write(
        ".reslint.yaml", "environments: {prod: {namespace: shop, charts: [{chart: chart, values: [prod.yaml]}]}}"
    )
    assert (statuses(project), total(project)) == ([("api", "added")], ("300m", "384Mi"))


@needs("helm", "kustomize")
@pytest.mark.parametrize("path", ["chart/templates/api.yaml", "prod/kustomization.yaml"])
@pytest.mark.parametrize("broken_before", [False, True])
def test_a_render_that_fails_on_one_side_is_left_out(project, path, broken_before):
    chart(project)
    base(project, deployment(name="web"))
    overlay(project, "prod")
    texts = [project.read(path), "{{ fail }}" if "chart" in path else "resources: [gone.yaml]\n"]
    project.write(path, texts[broken_before])
    project.commit()
    project.write(path, texts[not broken_before])
    data = project.json("diff", "HEAD")
    assert (data["workloads"], len(data["not_checked"])) == ([], 1)
    code, out, err = project.run("diff", "HEAD", "--format", "markdown")
    assert (code, "not compared" in out, "at the merge base" in err) == (0, True, broken_before)


def test_long_and_hostile_names_stay_text(project):
    name = r'"[bold]<b>|@team \e[31m\n::error::x ##[a] ' + "n" * 200 + '"'
    project.commit()
    project.write(
        "all.yaml", documents(deployment(name=name, namespace=name), quota("pods: 9", name=name, namespace=name))
    )
    text, markdown = (project.run("diff", "HEAD", "--format", format).out for format in ("text", "markdown"))
    assert "[bold]" in text
    assert max(map(len, text.splitlines())) <= 80
    for out in (text, markdown):
        assert "\x1b" not in out and "##[" not in out
        assert not any(line.lstrip().startswith("::") for line in out.splitlines())
    assert "<b>" not in markdown and "@team" not in markdown
    assert {line.replace("\\|", "").count("|") for line in markdown.splitlines() if line.startswith("|")} == {4, 5, 6}


def test_markdown_fits_a_comment(project):
    project.commit()
    objects = (
        (deployment(namespace=f"{'n' * 55}{n}"), quota("pods: 9", namespace=f"{'n' * 55}{n}")) for n in range(400)
    )
    project.write("all.yaml", documents(*(text for pair in objects for text in pair)))
    out = project.run("diff", "HEAD", "--format", "markdown").out
    assert len(out) < 65_536
    assert "+40 CPU" in out and "and 395 more" in out


@pytest.mark.parametrize("paths", [["old"], ["old/web/web.yaml"], ["old/", "kept"]])
def test_a_path_that_the_change_deletes(project, paths):
    project.write("kept/db.yaml", deployment(name="db"))
    project.write("old/web/web.yaml", deployment(sized(1, "1Gi"), name="web"))
    project.write("api.yaml", deployment(sized(2, "2Gi")))
    project.commit()
    project.git("rm", "-r", "old", "api.yaml")
    assert total(project, *paths) == ("-1", "-1Gi")


def test_a_path_that_never_was(shop):
    result = shop.run("diff", "HEAD", "apj.yaml")
    assert result.code == 2
    assert "apj.yaml: no such file or folder" in result.err


@pytest.mark.parametrize("is_removed", [True, False])
def test_a_namespace_is_compared_whole_when_a_named_folder_is_on_one_side_only(project, is_removed):
    project.write("a/api.yaml", deployment(sized(3), namespace="shop"))
    if not is_removed:
        project.commit()
    project.write("b/web.yaml", deployment(sized(1), name="web", namespace="shop"))
    if is_removed:
        project.commit()
        project.git("rm", "-r", "b")
    [namespace] = project.json("diff", "HEAD", "b")["namespaces"]
    assert namespace["delta"]["requests.cpu"] == ("-1" if is_removed else "1")
