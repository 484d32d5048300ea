"""Without --allow-helmfile, nothing is run, nothing passes in silence, and values are checked as they are written."""

from tests.render.helmfile.support import ALLOW, one_release
from tests.support import needs

TOO_MUCH = "resources:\n  requests:\n    memory: 2Gi\n  limits:\n    memory: 1Gi\n"


def test_each_release_counts_and_its_files_are_checked(project, programs):
    programs.script("helmfile", f"touch {project.path}/ran")
    project.write(
        "helmfile.yaml.gotmpl",
        """
        helmfiles: [team/*.yaml]
        ---
        templates:
          usual: &usual
            values:
            - values/{{ .Environment.Name }}/{{`{{ .Release.Name }}`}}.yaml.gotmpl
        releases:
        {{- if .Values.api }}
        - name: api
          chart: web/api
          <<: *usual
        {{- end }}
        - {name: retired, chart: web/old, installed: false}
        """,
    )
    project.write("team/web.yaml", "releases:\n- {name: web, chart: web/web, values: [../web.yaml]}\n")
    project.write("values/prod/api.yaml.gotmpl", "host: {{ .Values.host }}\n" + TOO_MUCH)
    project.write("web.yaml", TOO_MUCH)
    report = project.json("check")
    assert [(f["rule"], f["severity"], f["location"]["path"]) for f in report["findings"]] == [
        ("not-rendered", "note", "helmfile.yaml.gotmpl"),
        ("request-exceeds-limit", "warning", "values/prod/api.yaml.gotmpl"),
        ("request-exceeds-limit", "error", "web.yaml"),
    ]
    assert (report["summary"]["not_checked"], ALLOW in report["findings"][0]["help"]) == (2, True)
    assert ALLOW in project.run("fetch").err
    assert not (project.path / "ran").exists()


def test_a_helmfile_whose_releases_cannot_be_made_out_is_named_itself(project):
    project.write("helmfile.yaml.gotmpl", '{{ tpl (readFile "releases.txt") . }}\n')
    assert project.found() == ["not-rendered@helmfile.yaml.gotmpl:1"]


def test_other_files_with_releases_are_no_helmfiles(project):
    project.write("helmwave.yml", "project: shop\nrepositories: []\nreleases:\n- {name: api, chart: web/api}\n")
    project.write(".github/workflows/helmfile-apply.yaml", "jobs: {}\n")
    project.write("versions.yaml", "releases:\n- {name: api, chart: web/api}\n")
    assert project.found() == []


def test_neither_the_config_nor_a_manifest_can_allow_it(project, programs):
    programs.script("helmfile", f"touch {project.path}/ran")
    project.write("helmfile.yaml", "releases:\n- {name: api, chart: web/api}\n")
    forged = "apiVersion: helmfile.reslint/v1\nkind: Environment\nmetadata: {name: a}\nspec: {helmfile: helmfile.yaml}"
    project.write("forged.yaml", forged)
    assert project.rules() == ["not-rendered"]
    project.write(".reslint.yaml", "allow-helmfile: true\n")
    assert project.run("check").code == 2
    assert not (project.path / "ran").exists()


@needs("helm")
def test_a_missing_program_is_said(project, programs):
    one_release(project)
    programs.only("helm")
    assert [finding["message"] for finding in project.findings(ALLOW)] == [
        "this Helmfile was not run: helmfile is not on PATH"
    ]
