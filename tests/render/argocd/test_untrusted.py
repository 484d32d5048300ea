"""An Application gets no network, no program run, no file from outside, and no endless work."""

import pytest

from tests.render.argocd.support import URL, application, application_set, not_judged, with_sources
from tests.render.support import TOO_SMALL, base, chart
from tests.support import deployment, needs

pytestmark = needs("helm", "kustomize")


@pytest.fixture(autouse=True)
def _repository(project):
    chart(project)
    base(project)
    project.write("api/api.yaml", deployment())
    project.commit()


@pytest.mark.parametrize(
    "manifest",
    [
        application("repoURL: 'SERVER/a.git', path: elsewhere"),
        application("repoURL: 'SERVER', chart: a"),
        application("path: app, helm: {valueFiles: ['SERVER/a.yaml']}"),
        application("path: app, helm: {fileParameters: [{name: a, path: 'SERVER/a'}]}"),
        application("path: base, kustomize: {components: ['SERVER/a/b']}"),
        application("path: base, kustomize: {patches: [{path: 'SERVER/a.yaml'}]}"),
        with_sources(
            f"repoURL: '{URL}', path: app, helm: {{valueFiles: [$v/no/a.yaml]}}", "repoURL: 'SERVER/a', ref: v"
        ),
        application_set("[{git: {repoURL: 'SERVER/a.git', directories: [{path: 'no/*'}]}}]"),
        application_set("[{scmProvider: {gitea: {api: 'SERVER', owner: a}}}]"),
        application_set("[{pullRequest: {gitea: {api: 'SERVER', owner: a, repo: b}}}]"),
    ],
)
def test_an_address_is_not_contacted(project, server, manifest):
    project.write("shop.yaml", manifest.replace("SERVER", server.url))
    assert len(not_judged(project)) == 1
    assert server.requests == []


@pytest.mark.parametrize("way", ["../outside", "OUTSIDE", "link"])
@pytest.mark.parametrize(
    "manifest",
    [
        application("path: 'WAY'"),
        application("path: 'WAY', directory: {recurse: true}"),
        application("path: app, helm: {valueFiles: ['../WAY/values.yaml']}"),
        application("path: app, helm: {valueFiles: ['/WAY/*.yaml']}"),
        application("path: app, helm: {fileParameters: [{name: resources.limits.memory, path: '/WAY/amount'}]}"),
        application("path: base, kustomize: {components: ['../WAY']}"),
        application("path: base, kustomize: {patches: [{path: '../WAY/api.yaml'}]}"),
        with_sources(
            f"repoURL: '{URL}', path: app, helm: {{valueFiles: [$v/WAY/values.yaml]}}", f"repoURL: '{URL}', ref: v"
        ),
        application_set(
            f"[{{git: {{repoURL: '{URL}', files: [{{path: 'WAY/values.yaml'}}]}}}}]",
            name="{{resources.requests.memory}}",
        ),
        application_set(f"[{{git: {{repoURL: '{URL}', directories: [{{path: 'WAY'}}]}}}}]", source="path: '{{path}}'"),
    ],
)
def test_no_file_outside_the_repository_is_read(project, manifest, way):
    outside = project.path.parent / "outside"
    outside.mkdir()
    (outside / "api.yaml").write_text(deployment(TOO_SMALL))
    (outside / "values.yaml").write_text(f"resources: {TOO_SMALL}")
    (outside / "amount").write_text("400m")
    (outside / "kustomization.yaml").write_text("kind: Component\npatches: [{path: api.yaml}]")
    (project.path / "link").symlink_to(outside)
    project.git("remote", "add", "origin", URL)
    project.write("shop.yaml", manifest.replace("WAY", way).replace("OUTSIDE", str(outside)))
    for command in ("check", "units"):
        result = project.run(command)
        assert result.code != 2
        assert "400m" not in result.out + result.err


@pytest.mark.parametrize(
    "source",
    [
        "path: api, plugin: {name: MARK}",
        "path: app, helm: {version: MARK}",
        "path: base, kustomize: {version: MARK}",
        "path: app, helm: {releaseName: '--post-renderer=MARK', namespace: '--post-renderer=MARK'}",
        "path: app, helm: {parameters: [{name: '--post-renderer', value: MARK}]}",
    ],
)
def test_no_program_of_the_repository_runs(project, programs, source):
    programs.script("mark", f"touch {project.path}/ran")
    project.write("shop.yaml", application(source.replace("MARK", str(programs.folder / "mark"))))
    assert project.run("check").code != 2
    assert not (project.path / "ran").exists()


def test_a_template_cannot_read_the_user_s_variables(project, monkeypatch):
    monkeypatch.setenv("PRIVATE", "not-for-templates")
    generators = "[{list: {elements: [{a: b}]}}]"
    project.write("set.yaml", application_set(generators, name='{{ env "PRIVATE" }}', more="goTemplate: true"))
    [why] = not_judged(project)
    assert '"env" not defined' in why


def test_a_cycle_of_applications_is_refused(project):
    project.write("a/b.yaml", application("path: b", name="b"))
    project.write("b/a.yaml", application("path: a", name="a"))
    [why] = not_judged(project)
    assert "cycle" in why


def test_a_set_that_makes_itself_under_ever_longer_names_ends(project):
    template = application("path: loop", name='"{{ .Release.Name }}x"')
    chart(project, "{}", template, folder="loop")
    assert any("levels" in why for why in not_judged(project))


@pytest.mark.parametrize("depth", [2, 3])
def test_a_generator_of_a_million_is_refused(project, depth):
    def numbers(key):
        return (
            "{list: {elements: [" + ", ".join(f"{{{key}: '{n}'}}" for n in range(1000 if depth == 2 else 100)) + "]}}"
        )

    second = numbers("b") if depth == 2 else f"{{matrix: {{generators: [{numbers('b')}, {numbers('c')}]}}}}"
    project.write("set.yaml", application_set(f"[{{matrix: {{generators: [{numbers('a')}, {second}]}}}}]"))
    [why] = not_judged(project)
    assert "more than 2,000" in why
