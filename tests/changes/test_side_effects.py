"""`--fix` and `size --write` leave a line that would change anything but the fields that they mean."""

import pytest

from tests.sizing.support import usage, write
from tests.support import deployment, documents, needs

MILLI = "{limits: {cpu: 1, memory: 400m}}"
FROM_VALUES = deployment("{requests: {memory: {{ .Values.mem }} }, limits: {memory: {{ .Values.mem }} }}")
CLAIM = """\
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {resources: {requests: {storage: %s }}}
"""
# What else a chart may do with the value, and the field that the message has to name.
OTHER_USES = {
    "claim": (documents(FROM_VALUES, CLAIM % "{{ .Values.mem }}"), "storage` of PersistentVolumeClaim data"),
    "variable": (FROM_VALUES + "        env: [{name: CACHE, value: '{{ .Values.mem }}'}]\n", "`env[CACHE].value`"),
    "argument": (FROM_VALUES + "        args: ['--max-body={{ .Values.mem }}']\n", "`args[0]`"),
    "computed": (FROM_VALUES + "        args: ['{{ .Values.mem | b64enc }}']\n", "`args[0]`"),
    "condition": (
        documents(FROM_VALUES, "{{ if eq .Values.mem .Values.old }}\n" + CLAIM % "5Gi" + "{{ end }}\n"),
        "PersistentVolumeClaim",
    ),
}


def chart(project, values, template):
    project.write("chart/Chart.yaml", "apiVersion: v2\nname: chart\nversion: 1.0.0\n")
    project.write("chart/values.yaml", values)
    project.write("chart/templates/app.yaml", template)


@needs("helm")
@pytest.mark.parametrize("use", OTHER_USES)
def test_a_fix_leaves_a_value_with_another_use_and_makes_the_others(project, use):
    template, field = OTHER_USES[use]
    web = deployment("{limits: {memory: {{ .Values.web }} }}", name="web")
    chart(project, "mem: 400m\nold: '400m'\nweb: 400m\n", documents(web, template))
    code, out, err = project.run("check", "--fix", "--unsafe-fixes")
    assert project.read("chart/values.yaml") == "mem: 400m\nold: '400m'\nweb: 400Mi\n"
    assert "values.yaml:1 was not fixed: it is shared" in err and field in err
    assert code == 1 and "fixable" not in out


@needs("helm")
@pytest.mark.parametrize("use", OTHER_USES)
def test_size_leaves_a_value_with_another_use(project, use):
    template, field = OTHER_USES[use]
    chart(project, "mem: 1Gi\nold: '1Gi'\n", template)
    usage(project, "api,app,,100Mi")
    (reason,) = write(project)
    assert "it is shared" in reason and field in reason
    assert project.read("chart/values.yaml") == "mem: 1Gi\nold: '1Gi'\n"


@needs("helm")
def test_generated_values_and_checksums_are_no_side_effects(project):
    annotations = "annotations: {sum: '{{ toYaml .Values | sha256sum }}', roll: '{{ randAlphaNum 20 }}'}, name: api"
    chart(project, "mem: 400m\n", FROM_VALUES.replace("name: api", annotations))
    project.run("check", "--fix")
    assert project.read("chart/values.yaml") == "mem: 400Mi\n"
    usage(project, "api,app,,100Mi")
    assert write(project) == []
    assert project.read("chart/values.yaml") == "mem: 128Mi\n"


@needs("helm")
def test_an_alias_for_something_that_is_turned_off_counts(project):
    values = "mem: &m 1Gi\npersistence: {enabled: false, size: *m}\n"
    chart(project, values, FROM_VALUES)
    usage(project, "api,app,,100Mi")
    assert ["`persistence.size`" in reason for reason in write(project)] == [True]
    assert project.read("chart/values.yaml") == values


@pytest.mark.parametrize(
    "text",
    [
        deployment("{limits: {cpu: 1, memory: &m 400m}}") + "        args: [--max-body, *m]\n",
        deployment(None) + "        env: [{name: BODY, value: &m 400m}]\n        resources: {limits: {memory: *m}}\n",
        deployment("{limits: {memory: &m 400m, cpu: *m}}"),
    ],
)
def test_a_fix_leaves_an_anchor_with_another_use(project, text):
    project.write("api.yaml", text)
    assert "it is shared" in project.run("check", "--fix").err
    assert project.read("api.yaml") == text


@needs("kustomize")
def test_a_replacement_in_an_overlay_that_was_not_named_counts(project):
    project.write("base/app.yaml", deployment(MILLI) + "        args: [none]\n")
    project.write("base/kustomization.yaml", "resources: [app.yaml]\n")
    project.write("test/kustomization.yaml", "resources: [../base]\n")
    container = "spec.template.spec.containers.0"
    source = f"{{kind: Deployment, fieldPath: {container}.resources.limits.memory}}"
    target = f"{{select: {{kind: Deployment}}, fieldPaths: [{container}.args.0]}}"
    project.write(
        "prod/kustomization.yaml", f"resources: [../base]\nreplacements: [{{source: {source}, targets: [{target}]}}]"
    )
    project.commit()
    assert "`args[0]` of Deployment api, container app in prod" in project.run("check", "--fix", "test").err
    assert project.git("status", "--short") == ""


@needs("kustomize")
def test_the_same_mistake_in_another_overlay_is_no_side_effect(project):
    project.write("base/app.yaml", deployment(MILLI))
    project.write("base/kustomization.yaml", "resources: [app.yaml]\n")
    for name in ("prod", "test"):
        project.write(f"{name}/kustomization.yaml", f"namePrefix: {name}-\nresources: [../base]\n")
    project.commit()
    project.run("check", "--fix", "test")
    assert "400Mi" in project.read("base/app.yaml")
