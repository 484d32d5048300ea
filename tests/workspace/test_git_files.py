"""Submodules, nested repositories and sparse checkouts: what is not on disk is not taken for clean or deleted."""

import json

import pytest

from reslint.workspace import git
from tests.support import Project, deployment, needs, quota

BAD = "{requests: {cpu: 100m, memory: 2Gi}, limits: {memory: 1Gi}}"
LOCAL = ("-c", "protocol.file.allow=always")


def sized(memory, **more):
    return deployment(f"{{requests: {{cpu: 100m, memory: {memory}}}, limits: {{memory: {memory}}}}}", **more)


def add_submodule(project, files):
    inner = Project(project.path.parent / "inner")
    for name, text in files.items():
        inner.write(name, text)
    inner.commit()
    project.commit()
    project.git(*LOCAL, "submodule", "add", str(inner.path), "vendor")
    project.commit()
    return Project(project.path / "vendor")


def test_a_submodule_is_checked(project):
    add_submodule(project, {"api.yaml": deployment(BAD)})
    project.write("web.yaml", deployment(name="web"))
    assert project.found() == project.found("web.yaml", "vendor") == ["request-exceeds-limit@vendor/api.yaml:11"]


@pytest.mark.parametrize("is_added", [False, True])
def test_a_nested_repository_is_checked(project, is_added):
    project.commit()
    project.write("inner/api.yaml", deployment(BAD))
    Project(project.path / "inner").commit()
    if is_added:
        project.commit()
    assert project.found() == ["request-exceeds-limit@inner/api.yaml:11"]


def test_a_submodule_that_is_not_checked_out_is_not_checked_and_keeps_its_baseline(project):
    add_submodule(project, {"api.yaml": deployment(BAD)})
    project.run("check", "--write-baseline", "known.json")
    project.git("submodule", "deinit", "vendor")
    report = project.json("check")
    assert [(f["rule"], f["location"]["path"]) for f in report["findings"]] == [("not-checked", "vendor")]
    assert report["summary"]["not_checked"] == 1
    project.run("check", "--write-baseline", "known.json")
    assert "vendor/api.yaml" in project.read("known.json")
    project.write(".reslint.yaml", "exclude: [vendor/]\n")
    assert project.found() == []


@needs("kustomize")
def test_diff_sees_both_commits_of_a_base_in_a_submodule(project):
    project.write("prod/kustomization.yaml", "namespace: shop\nresources: [../vendor]\n")
    vendor = add_submodule(project, {"api.yaml": sized("1Gi"), "kustomization.yaml": "resources: [api.yaml]\n"})
    assert project.json("diff", "HEAD")["workloads"] == []
    vendor.write("api.yaml", sized("3Gi"))
    vendor.commit()
    assert project.json("diff", "HEAD")["total"]["requests.memory"] == "2Gi"


def test_since_knows_the_old_findings_of_a_submodule(project):
    add_submodule(project, {"api.yaml": deployment(BAD)})
    assert project.found("--since", "HEAD") == []


@pytest.fixture
def whole(project):
    project.write("a/api.yaml", sized("2Gi", namespace="shop"))
    project.write("b/quota.yaml", quota("requests.memory: 1Gi", namespace="shop"))
    project.write("b/web.yaml", deployment(BAD, name="web", namespace="web"))
    project.commit()
    return project


def test_a_sparse_checkout_gives_what_a_whole_one_does(whole):
    everything, of_a = whole.found(), whole.found("a")
    assert any(found.startswith("quota-exceeded") for found in of_a)
    whole.run("check", "--write-baseline", "known.json")
    baseline = whole.read("known.json")
    whole.git("sparse-checkout", "set", "a")
    assert not (whole.path / "b").exists()
    assert (whole.found(), whole.found("a")) == (everything, of_a)
    assert whole.json("diff", "HEAD")["workloads"] == []
    whole.run("check", "--write-baseline", "known.json")
    assert whole.read("known.json") == baseline


def test_a_sparse_checkout_keeps_the_paths_that_the_config_names(whole):
    whole.write(".reslint.yaml", "context: [b/quota.yaml]\n")
    whole.commit()
    expected = whole.found("a")
    whole.git("sparse-checkout", "set", "a")
    assert whole.found("a") == expected


def test_what_a_partial_clone_lacks_is_not_checked_and_not_downloaded(whole, monkeypatch):
    whole.git("config", "uploadpack.allowFilter", "true")
    whole.git("clone", "--filter=blob:none", "--sparse", whole.path.as_uri(), "../clone")
    clone = Project(whole.path.parent / "clone")
    clone.git("sparse-checkout", "set", "a")
    monkeypatch.chdir(clone.path)
    objects = clone.git("count-objects", "-v")
    assert clone.found() == ["not-checked@b:1"]
    assert "sparse checkout" in clone.run("check", "a").err
    assert clone.git("count-objects", "-v") == objects
    assert json.loads(clone.run("diff", "HEAD", "--format", "json").out)["workloads"] == []


def test_a_pointer_to_git_lfs_is_not_taken_for_the_file(project):
    project.write("api.yaml", f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 900\n")
    assert project.found() == ["not-checked@api.yaml:1"]


def test_a_run_on_one_file_of_many_searches_them_once_and_finds_its_quota(project, monkeypatch):
    for number in range(501):
        project.write(f"others/{number}.yaml", "colour: blue\n")
    project.write("policies/quota.yaml", quota("requests.memory: 1Gi", namespace="shop"))
    project.write("apps/api.yaml", sized("2Gi", namespace="shop"))
    project.commit()
    searches, grep = [], git.grep
    monkeypatch.setattr(
        git, "grep", lambda root, words, patterns: searches.append(words) or grep(root, words, patterns)
    )
    assert project.rules("apps/api.yaml") == ["quota-exceeded"]
    # The second is for the workloads that share the quota.
    assert [("ResourceQuota" in words, "shop" in words) for words in searches] == [(True, False), (False, True)]
