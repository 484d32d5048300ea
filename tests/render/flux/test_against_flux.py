"""reslint's objects are those that the real `flux` builds."""

import subprocess

import pytest

from reslint.engine.analysis import analyse
from reslint.manifest.documents import KUSTOMIZE_ORIGIN
from reslint.manifest.nodes import to_data
from reslint.manifest.parse import parse_file
from reslint.render.flux.variables import substitute
from reslint.settings import Settings
from reslint.workspace.repository import Repository
from tests.render.flux.support import helm_release, kustomization
from tests.render.support import merge_patch
from tests.support import deployment, documents, needs, quota

pytestmark = needs("flux", "kustomize")
EXEMPT = deployment("{limits: {memory: '${LIMIT}'}}", name="exempt").replace(
    "{name: exempt}", "{name: exempt, annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}}"
)
PATCH_FILE = "patches: [{path: patch.yaml}]"
FILES = {
    "plain/api.yaml": deployment(replicas="${COUNT:=2}"),
    "plain/more/all.yml": documents(
        quota("pods: '${PODS}'"), EXEMPT, helm_release("values: {a: '$${KEPT}', b: '${UNSET}'}")
    ),
    "plain/inner/kustomization.yaml": "resources: [job.yaml]\nnameSuffix: -inner",
    "plain/inner/job.yaml": deployment(name="job"),
    "plain/inner/unlisted.yaml": deployment(name="unlisted"),
    "overlay/kustomization.yaml": f"resources: [api.yaml]\nnamePrefix: own-\nnamespace: own\n{PATCH_FILE}",
    "overlay/api.yaml": deployment(),
    "overlay/patch.yaml": merge_patch("{requests: {cpu: 1, memory: 1Gi}}"),
    "large/kustomization.yaml": f"apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n{PATCH_FILE}",
    "large/patch.yaml": merge_patch("{requests: {memory: 8Gi}, limits: {memory: 8Gi}}"),
}
PATCH = """
patches:
- target: {kind: Deployment, name: api}
  patch: '[{"op": "replace", "path": "/spec/template/spec/containers/0/resources/requests/cpu", "value": "3"}]'
"""


def objects(text):
    """Without the labels that Flux adds, and the annotation that reslint asks for."""
    found = {}
    for data in (to_data(parsed.root) for parsed in parse_file(text, "") if parsed.root):
        metadata = data["metadata"]
        metadata.pop("labels", None)
        metadata["annotations"] = {k: v for k, v in metadata.get("annotations", {}).items() if k != KUSTOMIZE_ORIGIN}
        found[data["kind"], metadata["name"]] = data
    return found


@pytest.mark.parametrize("folder", ["plain", "overlay"])
@pytest.mark.parametrize(
    "spec",
    [
        "",
        "targetNamespace: shop\nnamePrefix: a-\nnameSuffix: -z",
        PATCH,
        "components: [../large]" + PATCH,
        "images: [{name: example.com/app, newTag: '2'}]",
        "postBuild: {substitute: {LIMIT: 1Gi, PODS: '10'}}",
        "postBuild: {substitute: {}}",
    ],
)
def test_a_build(project, folder, spec):
    for name, text in FILES.items():
        project.write(name, text)
    project.write("clusters/prod/apps.yaml", kustomization(f"./{folder}", spec))
    renders = analyse(Repository(["."], Settings()), Settings()).renders.values()
    [ours] = [render.text for render in renders if render.name == "Kustomization flux-system/apps"]
    command = ["flux", "build", "kustomization", "apps", "--path", folder, "--dry-run"]
    theirs = subprocess.run(
        [*command, "--kustomization-file", "clusters/prod/apps.yaml"], capture_output=True, text=True, check=True
    )
    assert objects(ours) == objects(theirs.stdout) != {}


def test_each_form_of_a_variable(monkeypatch):
    variables = {"A": "dir/File.tar.gz", "EMPTY": ""}
    operations = [
        "",
        ",",
        ",,",
        "^",
        "^^",
        ":4",
        ":4:3",
        "#*.",
        "##*.",
        "%.*",
        "%%.*",
        "/i/o",
        "//i/o",
        "/#dir/x",
        "/%gz/x",
    ]
    expressions = [f"${{A{operation}}}" for operation in operations]
    expressions += [f"${{{name}{operator}1Gi}}" for name in ("A", "EMPTY", "UNSET") for operator in ("=", ":=", ":-")]
    text = "\n".join((*expressions, "${#A}", "${UNSET}", "${UNSET:=${A}}", "$A", "$${A}", "a$$b")) + "\n"
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    theirs = subprocess.run(["flux", "envsubst"], input=text, capture_output=True, text=True, check=True).stdout
    assert substitute(text, lambda name, _has_default: variables.get(name, "")).splitlines() == theirs.splitlines()
