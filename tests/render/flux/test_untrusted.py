"""No field of a Flux object, or of `helmCharts`, reaches the network, a program or a file outside the repository."""

import pytest

from reslint.render import worklist
from tests.render.flux.support import OWN_SOURCE, helm_release, kustomization, source
from tests.render.support import TOO_SMALL, base, chart
from tests.support import deployment, documents, needs

pytestmark = needs("helm", "kustomize")
THEIRS = "{kind: GitRepository, name: theirs}"
UNREAD = {"not-checked", "not-rendered"}


@pytest.fixture(autouse=True)
def _folders(project):
    """What lies outside would give `wrong-unit` if it were read."""
    base(project, folder="apps")
    chart(project, folder="charts/app")
    base(project, deployment(TOO_SMALL, name="secret"), folder="../outside")
    chart(project, f"resources: {TOO_SMALL}", folder="../outside/app")
    project.write("../outside/part/kustomization.yaml", "kind: Component\nresources: [../api.yaml]")
    (project.path / "link").symlink_to(project.path.parent / "outside")
    project.commit()


def post_renderer(fields):
    return helm_release(f"postRenderers: [{{kustomize: {{{fields}}}}}]")


@pytest.mark.parametrize(
    "text",
    [
        kustomization("./apps", "components: ['URL']"),
        kustomization("./apps", "components: ['${A}']\npostBuild: {substitute: {A: 'URL'}}"),
        kustomization("./apps", "patches: [{path: 'URL'}]"),
        kustomization("./apps", "patches: ['URL']"),
        kustomization("./apps", "patchesStrategicMerge: ['URL']"),
        kustomization("./apps", "patchesJson6902: [{target: {kind: Deployment, name: api}, path: 'URL'}]"),
        kustomization("'URL'"),
        documents(kustomization("./theirs", source=THEIRS), source("GitRepository", "theirs", "url: 'URL'")),
        post_renderer("patches: [{path: 'URL'}]"),
        helm_release(chart=f"chart: charts/app, sourceRef: {OWN_SOURCE}, valuesFiles: ['URL']"),
        helm_release(chart=f"chart: 'URL', sourceRef: {OWN_SOURCE}"),
        documents(
            helm_release(chart="chart: app, sourceRef: {kind: HelmRepository, name: theirs}"),
            source("HelmRepository", "theirs", "url: 'URL'"),
        ),
    ],
)
def test_an_address(project, server, text):
    project.write("clusters/prod/a.yaml", text.replace("URL", f"{server.url}/a/b"))
    assert set(project.rules()) & UNREAD
    assert server.requests == []


@pytest.mark.parametrize("outside", ["../outside", "link", "ABSOLUTE"])
@pytest.mark.parametrize(
    "text",
    [
        kustomization("'OUTSIDE'"),
        kustomization("./apps", "components: ['FROM_APPS/part']"),
        kustomization("./apps", "patches: [{path: 'FROM_APPS/api.yaml'}]"),
        post_renderer("patches: [{path: 'FROM_APPS/api.yaml'}]"),
        helm_release(chart=f"chart: 'OUTSIDE/app', sourceRef: {OWN_SOURCE}"),
        helm_release(chart=f"chart: charts/app, sourceRef: {OWN_SOURCE}, valuesFiles: ['OUTSIDE/app/values.yaml']"),
    ],
)
def test_a_path_out_of_the_repository(project, text, outside):
    absolute = str(project.path.parent / "outside")
    from_apps = absolute if outside == "ABSOLUTE" else f"../{outside}"
    text = text.replace("OUTSIDE", outside.replace("ABSOLUTE", absolute)).replace("FROM_APPS", from_apps)
    project.write("clusters/prod/a.yaml", text)
    rules = set(project.rules("clusters"))
    assert rules
    assert rules <= UNREAD


@pytest.mark.parametrize(
    "fields",
    [
        "helmCharts: [{name: app, valuesFile: ../../outside/app/values.yaml}]\nhelmGlobals: {chartHome: ../charts}",
        "helmCharts: [{name: ../../charts/app, additionalValuesFiles: [../link/app/values.yaml]}]",
        "helmCharts: [{name: app, valuesFile: 'URL'}]\nhelmGlobals: {chartHome: ../charts}",
        "helmCharts: [{name: app}]\nhelmGlobals: {chartHome: ../../outside}",
        "helmCharts: [{name: ../../link/app}]",
        "helmCharts: [{name: app, repo: 'URL'}]",
        "resources: [../charts/app/values.yaml, ../../outside/api.yaml]",
    ],
)
def test_a_kustomization_s_charts_and_files(project, server, fields):
    project.write("prod/kustomization.yaml", fields.replace("URL", f"{server.url}/a"))
    assert project.rules("prod") == ["not-checked"]
    assert server.requests == []


def test_a_link_in_a_folder_without_a_kustomization_is_not_followed(project):
    project.write("plain/api.yaml", deployment())
    (project.path / "plain/folder").symlink_to("../link")
    (project.path / "plain/file.yaml").symlink_to("../link/api.yaml")
    project.write("clusters/prod/a.yaml", kustomization("./plain"))
    assert [one["name"] for one in project.json("explain", "clusters")["workloads"]] == ["api"]


@pytest.mark.parametrize(
    "spec",
    [
        "releaseName: --post-renderer=PROGRAM",
        "targetNamespace: 'a --post-renderer=PROGRAM'",
        "postRenderers: [{exec: PROGRAM}]",
    ],
)
def test_a_release_names_no_program(project, programs, spec):
    programs.script("mark", f"touch {programs.folder}/ran; cat")
    project.write("a.yaml", helm_release(spec.replace("PROGRAM", str(programs.folder / "mark"))))
    assert project.run("check").code in (0, 1)
    assert not (programs.folder / "ran").exists()


def test_a_generator_that_decrypts_is_not_run(project, programs):
    programs.script("ksops", f"touch {programs.folder}/ran")
    function = "annotations: {config.kubernetes.io/function: 'exec: {path: ksops}'}"
    project.write("prod/secrets.yaml", f"apiVersion: viaduct.ai/v1\nkind: ksops\nmetadata: {{name: a, {function}}}")
    project.write("prod/kustomization.yaml", "resources: [../apps]\ngenerators: [secrets.yaml]")
    assert project.json("check", "prod")["summary"]["workloads"] == 1
    assert not (programs.folder / "ran").exists()


def test_a_cycle_is_followed_once_and_named(project):
    project.write("a/b.yaml", documents(kustomization("./b", name="b"), deployment(name="in-a")))
    project.write("b/a.yaml", documents(kustomization("./a", name="a"), deployment(name="in-b")))
    [finding] = project.findings("a", "b")
    assert "cycle: b → a → b" in finding["message"]
    assert sorted(one["name"] for one in project.json("explain", "a", "b")["workloads"]) == ["in-a", "in-b"]


def endless(*suffixes):
    """Each Kustomization applies this folder again, and so makes others with longer names."""
    own = "postBuild: {substitute: {N: '${N}SUFFIX'}}"
    return documents(*(kustomization("./loop", own.replace("SUFFIX", one), name=f"'${{N}}{one}'") for one in suffixes))


def test_a_chain_without_end_is_cut(project):
    project.write("loop/a.yaml", endless("a"))
    project.write("clusters/prod/a.yaml", kustomization("./loop", "postBuild: {substitute: {N: x}}"))
    [finding] = project.findings("clusters")
    assert f"more than {worklist.MOST_LEVELS} levels" in finding["message"]


def test_a_tree_that_doubles_at_each_level_is_cut(project, monkeypatch):
    monkeypatch.setattr(worklist, "MOST_IN_ALL", 30)
    project.write("loop/a.yaml", endless("a", "b"))
    project.write("clusters/prod/a.yaml", kustomization("./loop", "postBuild: {substitute: {N: x}}"))
    assert {one["message"].partition(": ")[2] for one in project.findings("clusters")} == {
        "the repository asks for more than 30 renders"
    }


@pytest.mark.parametrize("value", ["[]", "a", "{a: [b]}", "[[a], null]", "3"])
def test_fields_of_the_wrong_shape_are_no_fault(project, value):
    fields = ("patches", "components", "images", "postBuild", "targetNamespace", "kubeConfig")
    objects = [kustomization("./apps", f"{field}: {value}", name=field.lower()) for field in fields]
    fields = ("values", "valuesFrom", "postRenderers", "chartRef", "releaseName")
    objects += [helm_release(f"{field}: {value}", name=field.lower()) for field in fields]
    project.write("clusters/prod/a.yaml", documents(*objects))
    assert project.run("check").code in (0, 1)
