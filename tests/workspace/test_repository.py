import pytest

from tests.support import deployment

BARE = deployment(None)


@pytest.mark.parametrize("in_git", [True, False])
def test_ignored_files_are_left_out_unless_they_are_named(project, in_git):
    project.write(".gitignore", "build/\n*.tmp.yaml\n")
    project.write("a/.gitignore", "!kept.tmp.yaml\n")
    for name in ("a/kept.tmp.yaml", "a/gone.tmp.yaml", "build/out.yaml"):
        project.write(name, BARE)
    if in_git:
        project.commit()
    assert project.found() == ["missing-requests@a/kept.tmp.yaml:9"]
    assert project.found("build") == project.found("build/out.yaml") == ["missing-requests@build/out.yaml:9"]


def test_paths_are_from_the_root_in_json_and_from_here_in_text(project, monkeypatch):
    project.write("a/api.yaml", BARE)
    project.write("b/web.yaml", BARE)
    project.commit()
    monkeypatch.chdir("a")
    assert project.found() == ["missing-requests@a/api.yaml:9"]
    assert project.run("check", "--format", "concise", "../b").out.startswith("../b/web.yaml:9:15: ")


def test_a_deleted_file_is_no_finding_and_an_untracked_one_is_read(project):
    path = project.write("old.yaml", BARE)
    project.commit()
    path.rename("new.yaml")
    report = project.json("check")
    assert ([f["location"]["path"] for f in report["findings"]], report["summary"]["files"]) == (["new.yaml"], 1)


def test_a_link_and_its_target_give_one_finding(project):
    project.write("a/api.yaml", BARE)
    (project.path / "link.yaml").symlink_to("a/api.yaml")
    assert project.found() == ["missing-requests@a/api.yaml:9"]


def test_it_works_without_git_on_path(project, monkeypatch):
    project.write("api.yaml", BARE)
    project.commit()
    monkeypatch.setenv("PATH", "")
    assert project.found() == ["missing-requests@api.yaml:9"]


def test_standard_input_is_a_unit(project):
    [finding] = project.findings("-", stdin=BARE)
    assert (finding["location"]["path"], finding["units"]) == ("<stdin>", ["-"])


def test_a_path_that_does_not_exist_is_wrong_usage(project):
    assert project.run("check", "nowhere") == (2, "", "reslint: error: nowhere: no such file or folder\n")


def test_a_link_to_nothing_says_so(project):
    (project.path / "api.yaml").symlink_to("gone.yaml")
    assert [finding["message"] for finding in project.findings()] == ["this link leads to no file"]


def test_outside_git_a_parent_folder_holds_the_working_directory(project, monkeypatch):
    project.write("a/api.yaml", BARE)
    project.write("b/web.yaml", BARE)
    monkeypatch.chdir("a")
    expected = ["missing-requests@../b/web.yaml:9", "missing-requests@api.yaml:9"]
    assert project.found("..") == project.found(project.path) == expected
