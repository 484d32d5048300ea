import os

import pytest

from tests.layouts import base, chart, overlay, sized
from tests.support import deployment, documents, limit_range, needs, quota

SINCE = ("--since", "main")
BARE = deployment(None)


def branch(project):
    project.commit()
    project.git("switch", "-c", "work")


def test_committed_staged_unstaged_and_untracked_are_all_new_and_left_alone(project):
    for name in ("old", "unstaged"):
        project.write(f"{name}.yaml", deployment(None if name == "old" else sized(), name=name))
    branch(project)
    project.write("committed.yaml", deployment(None, name="committed"))
    project.commit()
    for name in ("staged", "unstaged", "untracked"):
        project.write(f"{name}.yaml", deployment(None, name=name))
    project.git("add", "staged.yaml")
    os.utime("old.yaml", (0, 0))  # Many git commands would now refresh the index.

    def state():
        return {
            path: (path.read_bytes(), path.stat().st_mtime_ns) for path in project.path.rglob("*") if path.is_file()
        }

    before = state()
    assert [f["object"]["name"] for f in project.findings(*SINCE)] == ["committed", "staged", "unstaged", "untracked"]
    assert project.run("diff", "main").code == 0
    assert state() == before


def test_it_is_the_merge_base_that_counts(project, monkeypatch):
    project.write("app/api.yaml", BARE)
    branch(project)
    project.git("switch", "main")
    project.write("app/api.yaml", deployment())
    project.commit()
    project.git("switch", "work")
    project.write("app/api.yaml", "# Moved down.\n" + BARE)
    monkeypatch.chdir("app")
    assert project.found(*SINCE) == []


@pytest.mark.parametrize("words", [(), ("policy/all.yaml",), ("apps/api.yaml",)])
@pytest.mark.parametrize(
    ("policy", "rule"),
    [
        (quota("requests.cpu: 1", namespace="shop"), "quota-exceeded"),
        (quota("limits.cpu: 8", namespace="shop"), "quota-requires-resources"),
        (limit_range("default: {cpu: 1}", namespace="shop"), "request-exceeds-limit"),
    ],
)
def test_broken_by_a_policy_in_another_file(project, policy, rule, words):
    project.write("apps/api.yaml", deployment(sized(cpu=2), namespace="shop"))
    project.write("policy/all.yaml", quota("requests.cpu: 8", namespace="shop"))
    branch(project)
    project.write("policy/all.yaml", policy)
    assert project.rules(*SINCE, *words) == [rule]
    project.commit()
    assert project.rules("--since", "HEAD", *words) == []


def test_a_moved_file_is_not_new_but_a_copy_is(project):
    project.write("a/api.yaml", BARE)
    branch(project)
    project.git("mv", "a", "b")
    assert project.found(*SINCE) == project.found(*SINCE, "b/api.yaml") == []
    project.write("b/copy.yaml", BARE)
    assert project.found(*SINCE) == ["missing-requests@b/copy.yaml:9"]


def test_an_object_that_moves_between_files_is_not_new(project):
    project.write("all.yaml", documents(deployment(name="web"), BARE))
    project.write("rest.yaml", deployment(name="db"))
    branch(project)
    project.write("all.yaml", deployment(name="web"))
    project.write("rest.yaml", documents(deployment(name="db"), BARE))
    assert project.found(*SINCE) == []


@pytest.mark.parametrize("deleted", [False, True])
def test_a_fault_that_goes_does_not_excuse_its_like_elsewhere(project, deleted):
    project.write("dev/api.yaml", BARE)
    project.write("prod/api.yaml", deployment())
    branch(project)
    path = project.write("dev/api.yaml", deployment())
    if deleted:
        path.unlink()
    project.write("prod/api.yaml", BARE)
    assert project.found(*SINCE) == ["missing-requests@prod/api.yaml:9"]


def test_a_broken_file_that_goes_does_not_excuse_another(project):
    project.write("a.yaml", BARE + "  a: b: c\n")
    branch(project)
    project.git("mv", "a.yaml", "b.yaml")
    assert project.rules(*SINCE) == []
    project.write("b.yaml", deployment(name="web") + "  a: b: c\n")
    assert project.rules(*SINCE) == ["invalid-yaml"]


def test_todays_config_holds_on_both_sides(project):
    project.write("app/api.yaml", deployment(sized(cpu=2)))
    project.write("policy/limits.yaml", limit_range("default: {cpu: 1}"))
    branch(project)
    project.write(".reslint.yaml", "environments: {prod: {paths: [app/, policy/]}}")
    assert (project.rules(), project.rules(*SINCE)) == (["request-exceeds-limit"], [])


def test_a_removed_suppression_is_new(project):
    project.write("api.yaml", "# reslint: ignore[missing-requests]\n" + BARE)
    branch(project)
    project.write("api.yaml", BARE)
    assert project.rules(*SINCE) == ["missing-requests"]


def test_links_and_odd_names(project):
    project.write('real/ü "a"\n.yaml', BARE)
    os.symlink('real/ü "a"\n.yaml', "link.yaml")
    os.symlink("nowhere", "dangling.yaml")
    branch(project)
    assert project.rules() and project.rules(*SINCE) == []


@needs("helm")
def test_charts(project):
    chart(project, "{}")
    branch(project)
    project.git("mv", "chart", "moved")
    assert project.rules(*SINCE) == []
    project.write("moved/values-prod.yaml", "resources: {limits: {cpu: 1, memory: 400m}}\n")
    assert project.found(*SINCE) == ["wrong-unit@moved/values-prod.yaml:1"]


@needs("helm")
def test_a_values_file_that_git_does_not_have(project):
    chart(project)
    branch(project)
    project.write("mine.yaml", "resources: {limits: {memory: null}}\n")
    project.write("chart/values.yaml", "replicas: 2\nresources: " + sized())
    total = project.json("diff", "main", "--values", "mine.yaml")
    assert (total["total"]["requests.cpu"], total["not_checked"]) == ("100m", [])


@needs("kustomize")
def test_overlays(project):
    base(project, deployment("{requests: {cpu: 1, memory: 1Gi}}"))
    overlay(project, "prod")
    branch(project)
    overlay(project, "prod", deployment("{limits: {cpu: 500m}}"))
    assert project.found(*SINCE) == ["request-exceeds-limit@prod/patch.yaml:11"]


@pytest.mark.parametrize("command", [("check", "--since"), ("diff",)])
class TestNoMergeBase:
    def test_shallow(self, project, monkeypatch, command):
        project.write("api.yaml", BARE)
        branch(project)
        project.commit()
        project.git("clone", "--depth=1", "--no-single-branch", project.path.as_uri(), "../clone")
        monkeypatch.chdir("../clone")
        for ref in ("origin/main", "HEAD~1"):
            code, _, err = project.run(*command, ref)
            assert code == 2
            assert "git fetch --unshallow" in err and "fetch-depth: 0" in err
        project.git("-C", "../clone", "fetch", "--unshallow")
        assert project.run(*command, "origin/main").code == 0

    def test_outside_git(self, project, command):
        assert "needs files in a git repository" in project.run(*command, "main").err

    def test_unknown(self, project, command):
        project.commit()
        assert "git knows no commit `mian`" in project.run(*command, "mian").err


TOO_MUCH = "{requests: {cpu: 100m, memory: 2Gi}, limits: {memory: 1Gi}}"


def plain_folder(project):
    project.write("a/api.yaml", deployment(TOO_MUCH))
    project.write("a/web.yaml", deployment(sized(2), name="web"))
    project.write("a/quota.yaml", quota("requests.cpu: 1"))


def overlay_alone(project):
    base(project, deployment(TOO_MUCH))
    overlay(project, "a")


def whole_chart(project):
    chart(project, folder="a")
    project.write("a/values-prod.yaml", f"resources: {TOO_MUCH}\n")


@needs("helm", "kustomize")
@pytest.mark.parametrize("lay_out", [plain_folder, overlay_alone, whole_chart])
def test_an_error_stays_old_when_its_folder_is_renamed_and_is_new_in_a_copy(project, lay_out):
    lay_out(project)
    branch(project)
    project.git("mv", "a", "z")
    assert "request-exceeds-limit" in project.rules()
    assert project.rules(*SINCE) == project.rules(*SINCE, "z") == []
    project.git("checkout", "main", "--", "a")
    assert "request-exceeds-limit" in project.rules(*SINCE)
