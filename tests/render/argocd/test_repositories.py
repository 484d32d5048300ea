"""Which files a `repoURL` and a `targetRevision` mean."""

import pytest

from tests.render.argocd.support import URL, application, deployed, not_judged
from tests.support import deployment, needs

OTHER = "repoURL: 'https://git.example.com/other/tools'"


@pytest.fixture(autouse=True)
def _repository(project):
    project.write("api/api.yaml", deployment(None))
    project.commit()


@pytest.mark.parametrize(
    "remote", [URL, "git@git.example.com:Shop/deploy", "ssh://git@git.example.com/shop/deploy.git/"]
)
def test_a_path_that_this_repository_lacks_is_a_mistake(project, remote):
    project.git("remote", "add", "origin", remote)
    project.write("shop.yaml", application("path: gone"))
    assert project.found("shop.yaml") == ["not-checked@shop.yaml:6"]


def test_in_a_copy_a_path_that_is_here_is_meant_and_any_other_lies_elsewhere(project):
    project.write("a.yaml", application("path: api"))
    project.write("b.yaml", application("path: gone", name="b"))
    assert deployed(project) == ["prod shop shop/api"]
    assert project.rules("b.yaml") == ["not-rendered"]


def test_a_repository_that_names_itself_is_not_taken_for_another(project):
    project.git("remote", "add", "origin", URL)
    project.write("a.yaml", application("path: api"))
    project.write("b.yaml", application(f"{OTHER}, path: api", name="b"))
    assert deployed(project) == ["prod shop shop/api"]
    assert "other/tools" in not_judged(project)[0]


def test_a_mirror_stands_for_another_repository(project):
    project.write("vendor/tools/api/web.yaml", deployment(name="web"))
    project.write(".reslint.yaml", "mirrors: {'https://git.example.com/other': vendor}")
    project.write("b.yaml", application(f"{OTHER}, path: api"))
    assert deployed(project, "--environment", "prod") == ["prod shop shop/web"]


@needs("kustomize")
@pytest.mark.parametrize(("revision", "is_assumed"), [("HEAD", False), ("main", False), ("v1", False), ("v0", True)])
def test_another_revision_is_an_assumption(project, revision, is_assumed):
    project.write("api/kustomization.yaml", "resources: [api.yaml]")
    project.git("tag", "v0")
    project.write("shop.yaml", application(f"path: api, targetRevision: {revision}"))
    project.commit()
    project.git("tag", "v1")
    finding = next(one for one in project.findings() if one["rule"] == "missing-requests")
    assert ("revision v0" in finding["message"]) is is_assumed
