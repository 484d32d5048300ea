"""`size --write` changes those values, and no other byte."""

import json
import shutil
import textwrap

import pytest

from tests.sizing.support import ROW, usage, with_container, write
from tests.support import SHARED, deployment, documents, needs, needs_shared

BLOCK = "resources:\n  requests:\n    cpu: 200m\n    memory: 256Mi\n  limits:\n    memory: 256Mi\n"
FLOW = "{requests: {cpu: 200m, memory: 256Mi}, limits: {memory: 256Mi}}"
OLD = "{requests: {cpu: 1, memory: 1Gi}, limits: {memory: 2Gi}}"
STYLES = {
    "absent": ("", BLOCK),
    "absent, before more": ("args:\n- a\n\n# end", f"{BLOCK}args:\n- a\n\n# end"),
    "empty": ("resources: {}  # later\n# end", BLOCK.replace(":", ":  # later", 1) + "# end"),
    "nothing": ("resources:\nargs: [a]", f"{BLOCK}args: [a]"),
    "null": ("resources: null", BLOCK),
    "empty sides": ("resources:\n  requests: {}\n  limits:", BLOCK),
    "empty last side": ("resources:\n  requests:", BLOCK),
    "empty value": ("resources:\n  requests:\n    cpu:", BLOCK),
    "half": ("resources:\n  requests:\n    cpu: 1 # why\n\n# end", BLOCK.replace("200m", "200m # why") + "\n# end"),
    "quoted and wide": (
        "resources:\n    requests:\n        cpu: '1'",
        BLOCK.replace("  ", "    ").replace("200m", "'200m'").replace("256Mi", "'256Mi'"),
    ),
    "flow": (f"resources: {OLD}", f"resources: {FLOW}"),
    "half a flow": ("resources: {requests: {cpu: 1}}", f"resources: {FLOW}"),
    "empty in a flow": ("resources: {requests: {}}", f"resources: {FLOW}"),
    "an anchor of its own": (
        "resources: {requests: {cpu: 1, memory: &m 1Gi}, limits: {memory: *m}}",
        "resources: {requests: {cpu: 200m, memory: &m 256Mi}, limits: {memory: *m}}",
    ),
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(("codec", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_the_style_is_kept(project, style, codec, newline):
    before, after = (with_container(text).replace("\n", newline).encode(codec) for text in STYLES[style])
    path = project.write("app.yaml", before)
    usage(project)
    assert write(project) == []
    assert path.read_bytes().decode(codec) == after.decode(codec)


def test_a_file_with_no_last_newline(project):
    project.write("app.yaml", with_container("").rstrip())
    usage(project)
    assert write(project) == []
    assert project.read("app.yaml") == with_container(BLOCK).rstrip()


@pytest.mark.parametrize("indent", [None, 2, 4])
@pytest.mark.parametrize("old", [{}, {"resources": {}}, {"resources": {"requests": {"cpu": 1}}}])
def test_json(project, indent, old):
    def pod(more):
        spec = {"containers": [{"name": "app", "image": "app", **more}]}
        return json.dumps({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "api"}, "spec": spec}, indent=indent)

    project.write("app.json", pod(old))
    usage(project)
    assert write(project) == []
    new = {"requests": {"cpu": "200m", "memory": "256Mi"}, "limits": {"memory": "256Mi"}}
    assert project.read("app.json") == pod({"resources": new})


@pytest.mark.parametrize("rows", [[f"api,app,{ROW}"], [f"api,app,{ROW}", f"api,log,{ROW}"], [f"api,log,{ROW}"]])
@pytest.mark.parametrize("block", [OLD, "{requests: {ephemeral-storage: 1Gi}}"])
def test_an_anchor_of_two_containers_is_left(project, rows, block):
    text = deployment(f"&shared {block}") + "      - {name: log, image: log, resources: *shared}\n"
    project.write("app.yaml", text)
    usage(project, *rows)
    reasons = write(project)
    assert len(reasons) == 2 * len(rows)
    assert all("shared" in reason for reason in reasons)
    assert project.read("app.yaml") == text


def test_an_anchor_that_a_variable_uses_is_left(project):
    project.write("app.yaml", with_container("resources: {requests: {cpu: &c '1'}}\nenv: [{name: N, value: *c}]"))
    usage(project, "api,app,200m,")
    assert write(project) == [
        "it is shared: `env[N].value` of Deployment api, container app in app.yaml would change too"
    ]


def test_an_operator_s_object_gets_the_block_that_its_operator_reads(project):
    text = "apiVersion: postgresql.cnpg.io/v1\nkind: Cluster\nmetadata:\n  name: db\nspec:\n  instances: 1\n"
    project.write("db.yaml", text)
    project.write("usage.csv", f"pod,cpu,memory\ndb-1,{ROW}")
    assert write(project) == []
    assert project.read("db.yaml") == text + textwrap.indent(BLOCK, "  ")


def test_a_read_only_file_is_left(project):
    project.write("app.yaml", deployment(OLD)).chmod(0o444)
    usage(project)
    assert set(write(project)) == {"app.yaml is read-only"}


def test_the_diff_applies_and_changes_nothing(project):
    project.write("app.yaml", deployment(OLD))
    usage(project)
    project.commit()
    patch = project.run("size", "--usage", "usage.csv", "--diff").out
    assert project.git("status", "--short") == ""
    project.write("size.patch", patch.encode())
    project.git("apply", "size.patch")
    assert project.read("app.yaml") == deployment(FLOW)


def chart(project, values, *templates):
    project.write("chart/Chart.yaml", "apiVersion: v2\nname: chart\nversion: 1.0.0\n")
    project.write("chart/values.yaml", values)
    project.write("chart/templates/app.yaml", documents(*templates))
    usage(project)


FROM_VALUES = "{{ toJson .Values.resources }}"


@needs("helm")
@pytest.mark.parametrize(
    ("before", "after"),
    [(f"resources: {OLD}\n", f"resources: {FLOW}\n"), ("resources: {}\n  # cpu: 1\n", f"{BLOCK}  # cpu: 1\n")],
)
def test_a_chart_s_values(project, before, after):
    chart(project, before, deployment(FROM_VALUES))
    assert write(project) == []
    assert project.read("chart/values.yaml") == after


@needs("helm")
def test_a_template_s_own_numbers(project):
    labels = "labels: {a: '{{ .Chart.Name }}'}, name: api"
    chart(project, "a: b\n", deployment("{requests: {cpu: 700m}}").replace("name: api", labels))
    assert write(project) == []
    assert project.read("chart/templates/app.yaml") == deployment(FLOW).replace("name: api", labels)


@needs("helm")
@pytest.mark.parametrize(
    ("values", "templates", "reason"),
    [
        (f"resources: {OLD}\n", [deployment(FROM_VALUES), deployment(FROM_VALUES, name="web")], "shared"),
        ("cpu: 700\n", [deployment("{requests: {cpu: {{ .Values.cpu }}m}}")], "makes 700m out of `700`"),
        (
            "resources: {requests: {memory: 1Gi}}\n",
            [deployment("{requests: {memory: {{ .Values.resources.requests.memory }} }}")],
            "does not reach",
        ),
    ],
)
def test_what_a_chart_keeps_from_being_written(project, values, templates, reason):
    chart(project, values, *templates)
    usage(project, "api,app,200m,")
    (left,) = write(project)
    assert reason in left
    assert project.read("chart/values.yaml") == values


def overlays(project, *rows):
    project.write("base/app.yaml", deployment(OLD))
    project.write("base/kustomization.yaml", "resources: [app.yaml]\n")
    for name in ("prod", "test"):
        project.write(f"{name}/kustomization.yaml", f"namespace: {name}\nresources: [../base]\n")
    project.write("usage.csv", "\n".join(["namespace,workload,container,cpu,memory", *rows]))


@needs("kustomize")
def test_a_base_takes_what_its_overlays_agree_on(project):
    overlays(project, f"prod,api,app,{ROW}", "test,api,app,200m,900Mi")
    assert write(project) == []
    assert project.read("base/app.yaml") == deployment(OLD.replace("cpu: 1", "cpu: 200m"))


@needs("kustomize")
@pytest.mark.parametrize("is_inline", [True, False])
def test_a_patch_takes_what_it_sets_and_what_is_missing(project, is_inline):
    def files(text):
        indented = "".join(f"    {line}\n" for line in with_container(text).splitlines())
        entry = f"- patch: |\n{indented}" if is_inline else "- path: patch.yaml\n"
        own = {"prod/kustomization.yaml": f"namespace: prod\nresources: [../base]\npatches:\n{entry}"}
        return own if is_inline else own | {"prod/patch.yaml": with_container(text)}

    overlays(project, f"prod,api,app,{ROW}")
    project.write("base/app.yaml", deployment(""))
    for name, text in files("resources:\n  requests:\n    cpu: 700m").items():
        project.write(name, text)
    assert write(project) == []
    assert {name: project.read(name) for name in files(BLOCK)} == files(BLOCK)
    assert project.read("base/app.yaml") == deployment("")


DEMO = "corpus/GoogleCloudPlatform+microservices-demo"


@needs("helm", "kustomize")
@needs_shared(DEMO)
@pytest.mark.parametrize("folder", ["kubernetes-manifests", "helm-chart", "kustomize"])
def test_microservices_demo(project, folder):
    shutil.copytree(SHARED / DEMO / folder, project.path / folder, copy_function=shutil.copyfile)
    usage(project, "frontend,server,150m,200Mi", "adservice,server,150m,200Mi")
    project.commit()
    assert write(project, folder) == []
    added = [line[1:].strip() for line in project.git("diff", "-U0").splitlines() if line.startswith("+ ")]
    assert sorted(added) == ["cpu: 150m"] * 2 + ["memory: 256Mi"] * 4
