"""A chart that does not render is one `not-checked`, and what is written in it is still checked."""

import pytest

from tests.render.support import TOO_SMALL, chart, depends_on
from tests.support import HEALTHY, deployment, needs

REQUIRED = '{{ required "give a host" .Values.host }}'


def with_variants(project):
    for name in ("values-dev.yaml", "values-prod.yaml", "ci/a-values.yaml"):
        project.write(f"app/{name}", "{}")


@needs("helm")
@pytest.mark.parametrize(
    ("file", "text", "where", "cause", "remedy"),
    [
        ("templates/x.yaml", f"\n\n# a\nhost: {REQUIRED}", "templates/x.yaml:2", "give a host", "--values"),
        ("templates/x.yaml", "a: {{ .Values.b.c }}", "templates/x.yaml:1", "nil pointer", "--set"),
        ("templates/x.yaml", "a: b\nc: {{ if }}", "templates/x.yaml:2", "missing value for if", "helm template"),
        ("templates/x.yaml", "a: b: c", "templates/x.yaml:1", "YAML parse error", "helm template"),
        ("values.yaml", "a: {}\n  b: c", "values.yaml:2", "values do not parse", "mend the YAML"),
        ("values.yaml", "[a]", "values.yaml:1", "values.yaml", "helm template"),
        ("values-dev.yaml", "# a\n\na: b: c", "values-dev.yaml:3", "values do not parse", "mend the YAML"),
        ("ci/a-values.yaml", "[a]", "ci/a-values.yaml:1", "app/ci/a-values.yaml", "helm template"),
        ("Chart.yaml", "apiVersion: v2\nname: app", "Chart.yaml:1", "version is required", "helm template"),
    ],
)
def test_one_finding_with_cause_and_remedy(project, file, text, where, cause, remedy):
    chart(project)
    with_variants(project)
    project.write(f"app/{file}", text)
    report = project.json("check")
    [finding] = report["findings"]
    assert project.found() == [f"not-checked@app/{where}"]
    assert cause in finding["message"]
    assert remedy in finding["help"]
    assert report["summary"]["not_checked"] == 1
    assert project.run("check").code == 1


@needs("helm")
def test_an_unmet_kubernetes_version(project):
    chart(project, more="kubeVersion: <1.30.0\n")
    with_variants(project)
    [finding] = project.findings()
    assert "--kubernetes-version" in finding["help"]
    assert project.found("--kubernetes-version", "1.29") == []


@needs("helm")
def test_a_malformed_set(project):
    chart(project)
    [finding] = project.findings("--set", "nonsense")
    assert "KEY=VALUE" in finding["help"]


@needs("helm")
def test_a_missing_dependency_leaves_only_what_is_sure(project):
    values = "a: {resources: {requests: {cpu: 2}, limits: {cpu: 1000m}}}\nb: {resources: {}}\n"
    values += "c: {resources: {requests: {memory: 512, cpu: ''}}}\n"
    chart(project, values, more=depends_on("name: db"))
    project.write("app/values-prod.yaml", f"resources: {TOO_SMALL}")
    project.write("app/templates/job.yaml", deployment("\n          limits: {memory: 1GB}", name="{{ .Values.a }}"))
    assert project.found() == [
        "not-checked@app/Chart.yaml:5",
        "invalid-quantity@app/templates/job.yaml:12",
        "wrong-unit@app/values-prod.yaml:1",
        "request-exceeds-limit@app/values.yaml:1",
    ]
    assert "helm dependency build app" in project.findings()[0]["help"]


@needs("helm")
def test_defaults_need_not_render_if_every_variant_does(project):
    chart(project, template=deployment(HEALTHY, name=REQUIRED))
    project.write("app/values-prod.yaml", "host: a")
    assert project.found() == []
    project.write("app/ci/a-values.yaml", "{}")
    assert project.rules() == ["not-checked"]


def test_no_helm_is_one_finding_for_all_charts(project, programs):
    chart(project, f"resources: {TOO_SMALL}")
    chart(project, folder="other")
    programs.only()
    assert project.rules() == ["not-checked", "wrong-unit"]
    assert "helm is not on PATH" in project.findings()[0]["message"]
    assert "helm is not on PATH" in project.run("explain").err


def test_an_old_helm_is_not_run_without_the_flag_that_keeps_it_offline(project, programs):
    chart(project)
    programs.script("helm", 'echo "Error: unknown flag: --skip-schema-validation" >&2; exit 1')
    [finding] = project.findings()
    assert "Helm 3.16 or later" in finding["message"]


@needs("helm")
def test_a_missing_dependency_with_aliases_is_named_once(project):
    chart(project, more=depends_on("name: db, alias: a", "name: db, alias: b"))
    assert project.findings()[0]["message"].endswith("lacks db")


@needs("helm")
@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("tests/ping.yaml", f"host: {REQUIRED}"),
        ("tests/ping.yaml", "a: b: c"),
        ("ping.yaml", f"kind: Pod\nmetadata:\n  annotations: {{helm.sh/hook: test}}\nhost: {REQUIRED}"),
    ],
)
def test_a_failing_test_does_not_stop_its_chart(project, file, text):
    chart(project, f"resources: {TOO_SMALL}")
    project.write(f"app/templates/{file}", text)
    assert project.found() == ["wrong-unit@app/values.yaml:1"]


@needs("helm")
@pytest.mark.parametrize("folder", ["files", "charts"])
def test_links_that_double_at_each_level_are_refused(project, folder):
    chart(project)
    (project.path / "app" / folder).mkdir()
    (project.path / "app" / folder / "first").symlink_to("../../levels/0")
    for level in range(31):
        project.write(f"levels/{level}/Chart.yaml", f"apiVersion: v2\nname: l{level}\nversion: 1.0.0")
        (project.path / f"levels/{level}/charts").mkdir()
        for name in "ab" if level < 30 else "":
            (project.path / f"levels/{level}/charts/{name}").symlink_to(f"../../{level + 1}")
    [finding] = project.findings("app")
    assert (finding["rule"], "more than" in finding["message"]) == ("not-checked", True)


@needs("helm")
@pytest.mark.parametrize(
    ("entry", "off", "on"),
    [
        ("condition: db.enabled", "db: {enabled: false}", "db: {enabled: true}"),
        ("alias: store, condition: store.enabled", "store: {enabled: false}", "{}"),
        ("tags: [extras]", "tags: {extras: false}", "tags: {extras: true}"),
    ],
)
def test_a_missing_dependency_matters_only_if_it_is_switched_on(project, entry, off, on):
    chart(project, more=depends_on(f"name: db, {entry}").replace("1.0.0", "~2.1"))
    project.write("off.yaml", off)
    project.write("on.yaml", on)
    summary = project.json("check", "app", "--values", "off.yaml")["summary"]
    assert (summary["workloads"], summary["not_checked"]) == (1, 0)
    assert project.found("app", "--values", "on.yaml") == ["not-checked@app/Chart.yaml:5"]


@needs("helm")
def test_values_for_a_missing_dependency_that_is_switched_off_are_not_called_unread(project):
    values = f"resources: {HEALTHY}\ndb: {{enabled: false, primary: {{resources: {HEALTHY}}}}}"
    chart(project, values, more=depends_on("name: db, condition: db.enabled"))
    project.write("app/values-prod.yaml", f"db: {{replica: {{resources: {HEALTHY}}}}}")
    assert [one for one in project.findings() if one["severity"] != "note"] == []
