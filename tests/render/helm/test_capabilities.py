"""What a chart is told of its cluster, and the names by which its release can be chosen."""

import pytest

from tests.render.argocd.support import application, deployed
from tests.render.support import chart
from tests.support import deployment, needs

pytestmark = needs("helm")

HAS = '.Capabilities.APIVersions.Has "example.com/v1"'
TELLING = deployment(name="on-{{ .Capabilities.KubeVersion.Minor }}-{{ " + HAS + " }}")
GUARD = "{{- if not (" + HAS + ') }}\n{{- fail "%s" }}\n{{- end }}\n'


def names(project, *words):
    return [one["name"] for one in project.json("explain", *words)["workloads"]]


@pytest.mark.parametrize(
    ("helm", "name"),
    [
        ("kubeVersion: v1.30.2, apiVersions: [example.com/v1]", "on-30-true"),
        ("kubeVersion: --post-renderer=x, apiVersions: ['a b']", "on-34-false"),
    ],
)
def test_an_application_states_them(project, helm, name):
    chart(project, template=TELLING)
    project.write("app.yaml", application(f"path: app, helm: {{{helm}}}"))
    assert names(project) == [name]


@needs("helmfile")
def test_a_helmfile_states_them(project):
    chart(project, template=TELLING)
    releases = "releases:\n- {name: a, chart: ./app}\n- {name: b, chart: ./app, kubeVersion: 1.31.0}\n"
    project.write("helmfile.yaml", f"kubeVersion: 1.30.0\napiVersions: [example.com/v1]\n{releases}")
    assert names(project, "--allow-helmfile") == ["on-30-true", "on-31-true"]


def test_a_chart_gets_the_api_that_it_insists_on(project):
    chart(project, template=GUARD % "install the operator" + TELLING)
    assert names(project) == ["on-34-true"]


def test_a_helper_may_insist_too(project):
    chart(project, template='{{- include "guard" . }}\n' + TELLING)
    project.write("app/templates/_guard.tpl", '{{- define "guard" }}' + GUARD % "example.com is missing" + "{{- end }}")
    assert names(project) == ["on-34-true"]


def test_a_chart_that_fails_whatever_it_is_told_is_not_checked(project):
    chart(project, template="{{- $has := " + HAS + ' }}\n{{- fail "no" }}\n')
    assert project.rules() == ["not-checked"]


def test_a_release_is_rendered_for_each_version_that_takes_it(project):
    chart(project, template=TELLING)
    project.write("apps/shop.yaml", application("path: app"))
    versions = {"old": "1.30", "new": "1.33", "next": "1.33"}
    environments = "".join(
        f"  {name}: {{paths: [apps/], kubernetes-version: '{to}'}}\n" for name, to in versions.items()
    )
    project.write(".reslint.yaml", f"version: 1\nenvironments:\n{environments}")
    project.commit()
    expected = ["new shop shop/on-33-false", "next shop shop/on-33-false", "old shop shop/on-30-false"]
    assert deployed(project) == deployed(project, "app/values.yaml") == expected


def test_a_unit_goes_by_its_release_s_name_too(project):
    chart(project, template=deployment(name='"{{ .Release.Name }}"'))
    project.write("one.yaml", application("path: app, helm: {releaseName: front}", name="one"))
    project.write("two.yaml", application("path: app", name="two"))
    assert names(project, "--unit", "front") == ["front"]


def test_node_names_the_environment_that_it_shows(project):
    chart(project)
    for cluster in ("eu", "us"):
        project.write(f"{cluster}.yaml", application("path: app", name=cluster, destination=f"name: {cluster}"))
    out = project.run("node", "--node", "cpu=2,memory=4Gi").out
    assert "This shows the environment eu; --environment chooses another: us." in out
    assert "--unit" not in out


def test_an_installation_of_argo_cd_may_have_its_own_version(project):
    chart(project, template=TELLING)
    for name in ("dev", "prod"):
        project.write(
            f"{name}/shop.yaml", application(f"path: app, helm: {{releaseName: {name}}}", destination="name: a")
        )
    project.write(".reslint.yaml", "version: 1\nenvironments: {a (prod): {kubernetes-version: '1.30'}}\n")
    assert deployed(project) == ["a (dev) shop None/on-34-false", "a (prod) shop None/on-30-false"]
