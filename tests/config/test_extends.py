import pytest

from reslint.config.read import read_config
from tests.support import deployment, limit_range


def test_later_files_refine_earlier_ones(project):
    project.write("a/root.yaml", "namespace: root\nfail-on: note\nexclude: [x/]\nrules: {missing-requests: note}")
    project.write("a/one.yaml", "extends: root.yaml\nnamespace: one\nrules: {missing-requests: error}")
    project.write("b/two.yaml", "extends: ../a/root.yaml\nnodes: {big: {cpu: 64, memory: 256Gi}}")
    project.write(".reslint.yaml", "extends: [a/one.yaml, b/two.yaml]\nexclude: [y/]\nenvironments: {p: {node: big}}")
    settings = read_config(".reslint.yaml")
    assert (settings.namespace, settings.fail_on, settings.exclude) == ("one", "note", ("x/", "y/"))
    project.write("api.yaml", deployment("{limits: {memory: 1Gi}}"))
    assert [(one["rule"], one["severity"]) for one in project.findings()] == [("missing-requests", "error")]


def test_paths_start_at_the_file_that_has_them(project):
    project.write("platform/base.yaml", "context: [cluster]")
    project.write("platform/cluster/most.yaml", limit_range("max: {memory: 64Mi}"))
    project.write(".reslint.yaml", "extends: platform/base.yaml")
    project.write("api.yaml", deployment())
    assert project.run("check").code == 1
    assert read_config(".reslint.yaml").context == (str(project.path.resolve() / "platform/cluster"),)


@pytest.mark.parametrize(
    ("base", "pattern", "is_excluded"),
    [
        ("team/platform/base.yaml", "apps/", True),
        ("team/platform/base.yaml", "/apps/", False),
        ("team/platform/base.yaml", "../apps/", True),
        ("base.yaml", "/team/apps/", True),
        ("base.yaml", "/*/apps/", True),
        ("base.yaml", "/team/", True),
        ("base.yaml", "/other/apps/", False),
    ],
)
def test_patterns(project, base, pattern, is_excluded):
    project.write(base, f"exclude: ['{pattern}']")
    project.write("team/.reslint.yaml", f"extends: ../{base}")
    project.write("team/apps/api.yaml", deployment(None))
    project.commit()
    assert (project.rules("team") == []) == is_excluded


@pytest.mark.parametrize(
    ("base", "problem"),
    [
        ("extends: .reslint.yaml", "base.yaml:1:10: `extends` makes a cycle: .reslint.yaml extends base.yaml extends"),
        ("extends: [base.yaml]", "cycle: base.yaml extends base.yaml"),
        ("extends: gone.yaml", "base.yaml:1:10: gone.yaml does not exist"),
        ("extends: .", "is not a file"),
        ("extends: ../outside.yaml", "lies outside the repository"),
        ("extends: https://example.com/a.yaml", "fetches nothing"),
        ("locked: [missing-request]", "base.yaml:1:10: there is no rule `missing-request`"),
        ("locked: [missing-requests]\nignore: [missing-requests]", "both locked and turned off"),
    ],
)
def test_mistakes(project, base, problem):
    project.write("base.yaml", base)
    project.write(".reslint.yaml", "extends: base.yaml")
    project.commit()
    result = project.run("check")
    assert result.code == 2
    assert problem in result.err
