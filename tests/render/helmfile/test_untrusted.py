"""Even when it is allowed, a Helmfile's hooks, programs and addresses are left alone. Every URL is the test's own."""

import os
import subprocess

import pytest

from tests.render.helmfile.support import ALLOW, app_chart, one_release, workloads
from tests.support import Project, needs

pytestmark = needs("helmfile", "helm")

HOOK = "{events: [prepare, cleanup], command: PROGRAM}"


def helmfile_template():
    subprocess.run(["helmfile", "template"], env=os.environ | {"KUBECONFIG": os.devnull}, capture_output=True)


@pytest.mark.parametrize(
    ("before", "release"),
    [
        (f"hooks: [{HOOK}]\n", ""),
        ("", f"hooks: [{HOOK}]"),
        ("bases: [hooks.yaml]\n---\n", ""),
        ('{{ readFile "hooks.yaml" }}\n', ""),
        ("helmBinary: PROGRAM\n", ""),
        ('helmBinary: {{ "PROGRAM" | quote }}\n', ""),
    ],
)
def test_no_program_that_a_field_names_is_run(project, before, release):
    """The second half shows that helmfile does run it, so that the first is worth something."""
    ran, program = project.path.parent / "ran", project.path.parent / "program"
    program.write_text(f"#!/bin/sh\ntouch {ran}\necho v3.19.0\n")
    program.chmod(0o755)
    one_release(project, release.replace("PROGRAM", str(program)), before=before.replace("PROGRAM", str(program)))
    project.write("hooks.yaml", f"hooks: [{HOOK}]\n".replace("PROGRAM", str(program)))
    assert (workloads(project), ran.exists()) == ({("default", "api"): "128Mi"}, False)
    helmfile_template()
    assert ran.exists()


def test_a_post_renderer_and_arguments_for_helm_are_not_used(project):
    ran = project.path.parent / "ran"
    program = project.write("render.sh", f"#!/bin/sh\ntouch {ran}\ncat\n")
    program.chmod(0o755)
    before = f"kustomizeBinary: {program}\nhelmDefaults: {{args: ['--post-renderer={program}']}}\n"
    one_release(project, f"postRenderer: {program}", before=before)
    assert (len(workloads(project)), ran.exists()) == (1, False)


@pytest.mark.parametrize(
    "text",
    [
        "repositories: [{name: web, url: 'URL'}]\nreleases: [{name: api, chart: web/app}]",
        "repositories: [{name: web, url: 'HOST/a', oci: true, plainHttp: true}]\nreleases: [{name: a, chart: web/app}]",
        "releases: [{name: api, chart: 'URL/app-1.0.0.tgz'}]",
        "releases: [{name: api, chart: 'git::URL/a/b.git@charts/app?ref=main'}]",
        "releases: [{name: api, chart: charts/app, values: ['URL/values.yaml']}]",
        "bases: ['URL/base.yaml']",
        "helmfiles: [{path: 'git::URL/a/b.git@helmfile.yaml?ref=main'}]",
        "environments: {default: {values: ['URL/values.yaml']}}\n---\nreleases: [{name: api, chart: charts/app}]",
    ],
)
def test_an_address_is_contacted_only_by_fetch(project, server, text):
    app_chart(project)
    project.write("helmfile.yaml", text.replace("URL", server.url).replace("HOST", server.url.removeprefix("http://")))
    assert (project.rules(ALLOW), server.requests) == (["not-rendered"], [])
    assert project.run("fetch", ALLOW).code == 1
    assert server.requests


@pytest.mark.parametrize(
    "values",
    [
        "{a: 'ref+httpjson://HOST/a?insecure=true#/a'}",
        "{a: '{{ fetchSecretValue \"ref+httpjson://HOST/a?insecure=true#/a\" }}'}",
        '\'{{ printf "http://%s/values.yaml" "HOST" }}\'',
    ],
)
def test_no_secret_and_no_address_from_a_template_is_fetched(project, server, values):
    one_release(project, f"values: [{values}]".replace("HOST", server.url.removeprefix("http://")))
    assert (project.run("check", ALLOW).code in (0, 1), server.requests) == (True, [])
    helmfile_template()
    assert server.requests


def test_a_helmfile_from_elsewhere_is_run_from_the_store(project):
    source = Project(project.path.parent / "source")
    app_chart(source)
    source.write("apps/helmfile.yaml", "releases:\n- {name: api, chart: ../charts/app, values: [v.yaml.gotmpl]}\n")
    source.write("apps/v.yaml.gotmpl", "resources: {requests: {memory: {{ .Values.memory }} }}\n")
    source.commit()
    address = f"git::{source.path.as_uri()}@apps/helmfile.yaml?ref=main"
    project.write("helmfile.yaml", f"helmfiles:\n- path: {address}\n  values: [{{memory: 1Gi}}]\n")
    assert project.found(ALLOW) == ["not-rendered@helmfile.yaml:2"]
    assert project.found(ALLOW, "--allow-remote") == project.found(ALLOW) == ["request-exceeds-limit@helmfile.yaml:3"]


@pytest.mark.parametrize(
    "release",
    [
        "chart: ../outside/app",
        "chart: OUTSIDE/app",
        "chart: charts/app, values: [../outside/values.yaml]",
        "chart: charts/app, values: [OUTSIDE/values.yaml]",
        "chart: charts/app, values: [link.yaml]",
        "chart: charts/app, strategicMergePatches: [../outside/values.yaml]",
    ],
)
def test_no_file_outside_the_repository_reaches_a_render(project, release):
    app_chart(project)
    app_chart(project, "../outside/app")
    outside = project.write("../outside/values.yaml", "resources: {requests: {memory: 1Gi}}\n").parent
    if "link" in release:
        (project.path / "link.yaml").symlink_to(outside / "values.yaml")
    project.write("helmfile.yaml", f"releases: [{{name: api, {release}}}]".replace("OUTSIDE", str(outside)))
    project.commit()
    assert set(project.rules(ALLOW)) == {"not-checked"}
    assert ("default", "api") not in workloads(project)


def test_helmfile_gets_no_kubeconfig_and_writes_nothing_here(project, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(project.path.parent / "kubeconfig"))
    memory = '{{ if eq (env "KUBECONFIG") "/dev/null" }}64Mi{{ end }}{{ exec "touch" (list "made") }}'
    one_release(project, f"values: [{{resources: {{requests: {{memory: {memory} }}}}}}]")
    project.commit()
    assert (workloads(project), project.git("status", "--porcelain")) == ({("default", "api"): "64Mi"}, "")


def test_helmfiles_that_take_each_other_in_are_refused(project):
    project.write("helmfile.yaml", "helmfiles: [other.yaml]\n")
    project.write("other.yaml", "helmfiles: [helmfile.yaml]\n")
    [finding] = project.findings(ALLOW)
    assert (finding["rule"], "cycle" in finding["message"]) == ("not-checked", True)
