"""A repository gets no network, no code run and no file from outside. Every URL names the test's own server."""

import json
import subprocess
import tempfile

import pytest

from tests.render.support import TOO_SMALL, base, chart, depends_on, merge_patch, overlay, places
from tests.support import HEALTHY, deployment, needs


@pytest.fixture
def outside(project):
    """A folder beside the repository."""
    project.commit()
    (project.path.parent / "outside").mkdir()
    return project.path.parent / "outside"


def builtin(kind, fields):
    return f"{{apiVersion: builtin, kind: {kind}, metadata: {{name: a}}, {fields}}}"


PLUGINS = [
    ("transformers", builtin("PatchTransformer", "path: 'URL'")),
    ("transformers", builtin("PatchStrategicMergeTransformer", "paths: ['URL']")),
    ("transformers", builtin("PatchJson6902Transformer", "target: {kind: Deployment, name: api}, path: 'URL'")),
    ("transformers", builtin("ReplacementTransformer", "replacements: [{path: 'URL'}]")),
    ("transformers", builtin("ValueAddTransformer", "targetFilePath: 'URL'")),
    ("generators", builtin("ConfigMapGenerator", "files: ['a=URL']")),
    ("generators", builtin("SecretGenerator", "envs: ['URL']")),
]
LISTS = ["resources", "bases", "components", "crds", "configurations", "generators", "transformers", "validators"]
FIELDS = [
    *(f"{key}: ['URL']" for key in (*LISTS, "Resources", "patchesStrategicMerge")),
    *(f"{key}: [{{path: 'URL'}}]" for key in ("patches", "replacements")),
    "patchesJson6902: [{target: {kind: Deployment, name: api}, path: 'URL'}]",
    "openapi: {path: 'URL'}",
    *(
        f"{key}: [{{name: a, {source}}}]"
        for key in ("configMapGenerator", "secretGenerator")
        for source in ("files: ['URL']", "files: ['a=URL']", "files: ['{a=URL']", "envs: ['URL']", "env: 'URL'")
    ),
    "<<: {resources: ['URL']}",
    '{"resources": ["URL"]}',
    *(f"{key}: [{json.dumps(config)}]" for key, config in PLUGINS),
]


def assert_refused_and_else_fetched(project, server):
    """The second half shows that the input does make Kustomize fetch, so that the first is worth something."""
    project.write("app/api.yaml", deployment())
    overlay(project)
    project.write("prod/kustomization.yaml", "resources: [../app, job.yaml]")
    project.write("prod/job.yaml", deployment(name="job"))
    [finding] = project.findings()
    assert server.requests == []
    assert finding["rule"] == "not-checked"
    assert "--allow-remote" in finding["help"]
    project.run("check", "--allow-remote")
    assert server.requests


@needs("kustomize")
@pytest.mark.parametrize("field", FIELDS)
def test_a_url_in_any_field_of_a_kustomization(project, server, field):
    project.write("app/kustomization.yaml", field.replace("URL", f"{server.url}/a/b"))
    assert_refused_and_else_fetched(project, server)


@needs("kustomize")
@pytest.mark.parametrize("listed", ["config.yaml", "configs"])
@pytest.mark.parametrize(("key", "config"), PLUGINS)
def test_a_url_in_the_config_of_a_transformer(project, server, key, config, listed):
    project.write("app/kustomization.yaml", f"{key}: [{listed}]")
    path = "app/config.yaml"
    if listed == "configs":
        project.write("app/configs/kustomization.yaml", "resources: [config.yaml]")
        path = "app/configs/config.yaml"
    project.write(path, config.replace("URL", f"{server.url}/a/b"))
    assert_refused_and_else_fetched(project, server)


@needs("kustomize")
def test_a_config_that_is_itself_patched_is_not_built(project, server):
    base(project)
    overlay(project, more="transformers: [configs]\n")
    steps = json.dumps([{"op": "add", "path": "/path", "value": f"{server.url}/a"}])
    patches = json.dumps([{"target": {"name": "a"}, "patch": steps}])
    project.write("prod/configs/kustomization.yaml", f"resources: [config.yaml]\npatches: {patches}")
    project.write("prod/configs/config.yaml", builtin("PatchTransformer", "target: {name: api}"))
    assert "not-checked" in project.rules()
    assert server.requests == []


@needs("kustomize")
def test_an_allowed_remote_base_is_checked_and_never_cached(project, server):
    project.write("app/kustomization.yaml", f"resources: ['{server.url}/api.yaml']")
    (server.folder / "api.yaml").write_text(deployment(TOO_SMALL))
    assert places(project, "--allow-remote") == ["wrong-unit@app/kustomization.yaml:~"]
    (server.folder / "api.yaml").write_text(deployment())
    assert places(project, "--allow-remote") == []


@needs("kustomize")
def test_a_helm_chart_in_a_kustomization_is_not_downloaded(project, server):
    project.write("app/kustomization.yaml", f"helmCharts: [{{name: db, repo: '{server.url}'}}]")
    assert project.rules() == ["not-checked"]
    assert server.requests == []


@needs("helm")
def test_a_schema_is_not_followed(project, server):
    chart(project)
    project.write("app/values.schema.json", json.dumps({"$ref": f"{server.url}/schema.json"}))
    assert project.rules() == project.rules("--allow-remote") == []
    assert server.requests == []


@needs("helm")
def test_dependencies_are_downloaded_only_when_allowed(project, server):
    chart(project, folder="../db")
    for words in (("package", "../db", "-d", server.folder), ("repo", "index", server.folder)):
        subprocess.run(["helm", *words], check=True, capture_output=True)
    values = f"resources: {HEALTHY}\ndb: {{resources: {{limits: {{memory: 64Mi}}}}}}"
    chart(project, values, more=depends_on(f"name: db, repository: '{server.url}'"))
    project.commit()
    assert project.rules() == ["not-checked"]
    assert server.requests == []
    assert places(project, "--allow-remote") == ["request-exceeds-limit@app/values.yaml:2:64Mi"]
    assert "/db-1.0.0.tgz" in server.requests
    assert project.git("status", "--porcelain") == ""


@needs("helm")
@pytest.mark.parametrize(
    ("file", "rule"), [("URL/values.yaml", "not-rendered"), ("../../outside/values.yaml", "not-checked")]
)
def test_the_values_files_of_an_application_must_be_in_the_repository(project, server, outside, file, rule):
    chart(project)
    (outside / "values.yaml").write_text(f"resources: {TOO_SMALL}")
    source = f"{{path: app, helm: {{valueFiles: ['{file.replace('URL', server.url)}']}}}}"
    project.write("shop.yaml", f"apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec: {{source: {source}}}")
    assert project.rules() == [rule]
    assert server.requests == []


@needs("kustomize")
@pytest.mark.parametrize("key", ["generators", "transformers", "validators"])
def test_no_function_is_run(project, key):
    ran = project.path / "ran"
    base(project)
    overlay(project, more=f"{key}: [function.yaml]\n")
    script = project.write("prod/run.sh", f"#!/bin/sh\ntouch {ran}\ncat\n")
    script.chmod(0o755)
    annotation = f"config.kubernetes.io/function: 'exec: {{path: {script}}}'"
    project.write(
        "prod/function.yaml", f"apiVersion: a/v1\nkind: A\nmetadata: {{name: a, annotations: {{{annotation}}}}}"
    )
    assert project.rules("--allow-remote") == ["not-checked"]
    assert not ran.exists()


@needs("helm")
def test_names_in_a_manifest_never_become_flags(project, programs):
    chart(project)
    helm = "{releaseName: --enable-dns, parameters: [{name: --enable-dns, value: a}]}"
    spec = f"{{destination: {{namespace: shop}}, source: {{path: app, helm: {helm}}}}}"
    project.write("shop.yaml", f"apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec: {spec}")
    project.commit()
    programs.watch("helm")
    project.run("check", "shop.yaml")
    [render] = programs.renders()
    flags = {word.partition("=")[0] for word in render.split() if word.startswith("-")}
    assert flags == {
        "--skip-tests",
        "--skip-schema-validation",
        "--namespace",
        "--set",
        "--kube-version",
        "--api-versions",
    }


@needs("helm")
@pytest.mark.parametrize("link", ["values-prod.yaml", "templates/more.yaml", "files", "charts/db", "charts"])
def test_a_link_out_of_a_chart_is_not_followed(project, outside, link):
    chart(project)
    chart(project, f"resources: {TOO_SMALL}", folder="../outside/db")
    (outside / "file.yaml").write_text(deployment(TOO_SMALL))
    target = {"charts/db": "db", "files": ".", "charts": "."}.get(link, "file.yaml")
    (project.path / "app" / link).parent.mkdir(exist_ok=True)
    (project.path / "app" / link).symlink_to(outside / target)
    assert project.rules() == ["not-checked"]


@needs("helm")
def test_a_local_dependency_outside_the_repository(project, outside):
    chart(project, f"resources: {TOO_SMALL}", folder="../outside/db")
    chart(project, more=depends_on("name: db, repository: 'file://../../outside/db'"))
    assert project.rules() == project.rules("--allow-remote") == ["not-checked"]


@needs("helm")
def test_a_link_within_the_repository_is_followed_and_a_loop_is_not(project):
    chart(project)
    project.write("shared/sizes.txt", f"resources: {TOO_SMALL}")
    (project.path / "app/values-prod.yaml").symlink_to("../shared/sizes.txt")
    assert places(project) == ["wrong-unit@shared/sizes.txt:1:400m"]
    (project.path / "app/templates/loop").symlink_to("..")
    assert "not-checked" in project.rules()


@needs("kustomize")
@pytest.mark.parametrize(
    "field",
    [
        "resources: [../../outside]",
        "resources: [OUTSIDE]",
        "resources: [link]",
        "resources: [link/api.yaml]",
        "resources: [file.txt]",
        "resources: ['{/../../../../../../../../../../../..OUTSIDE']",
        'transformers: ["a\\nb/../../../../../../../../../../../..OUTSIDE"]',
    ],
)
def test_a_kustomization_cannot_leave_the_repository(project, programs, outside, field):
    base(project, deployment(TOO_SMALL), "../outside")
    project.write("app/job.yaml", deployment(name="job"))
    project.write("app/kustomization.yaml", "bases: [job.yaml]\n" + field.replace("OUTSIDE", str(outside)))
    (project.path / "app/link").symlink_to(outside)
    (project.path / "app/file.txt").symlink_to(outside / "api.yaml")
    programs.watch("kustomize")
    assert project.rules() == ["not-checked"]
    assert programs.renders() == []


@needs("helm", "kustomize")
def test_nothing_is_left_behind_and_no_output_names_a_temporary_or_rendered_path(
    project, tmp_path_factory, monkeypatch
):
    chart(project, f"resources: {TOO_SMALL}")
    chart(project, "resources: {}", folder="bare")
    project.write("app/values-broken.yaml", "a: b: c")
    base(project, deployment(None))
    overlay(project, patch=merge_patch(TOO_SMALL))
    overlay(project, "dev", patch=merge_patch(HEALTHY, name="gone"))
    project.write("broken/kustomization.yaml", "resources: [api.yaml]")
    project.write("broken/api.yaml", "containers: [")
    project.commit()
    temporary, home = tmp_path_factory.mktemp("temporary"), tmp_path_factory.mktemp("home")
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.setenv("HOME", str(home))
    formats = ("text", "concise", "json", "sarif", "github", "gitlab", "junit", "markdown")
    commands = [("check", "--format", name) for name in formats]
    for view in (("explain",), ("budget",), ("node", "--node", "cpu=4,memory=8Gi")):
        commands += [view, (*view, "--format", "json")]
    for words in commands:
        code, out, err = project.run(*words)
        assert code < 2
        for mark in (
            temporary.name,
            "tree/",
            "wrapper",
            "values/0",
            "\0",
            "u0000",
            "\\x00",
            "%00",
            "release-namespace",
        ):
            assert mark not in out + err, words
    assert list(temporary.iterdir()) == list(home.iterdir()) == []
    assert project.git("status", "--porcelain") == ""
