"""Generated repositories with the shapes of real ones. Each has one mistake, so that a run also traces a finding."""

import json
from pathlib import Path
from typing import NamedTuple

from inputs import ACCOUNT, DEPLOYMENT, PATCH, SERVICE, application, chart, commit, write

COMPONENT = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"
SETTINGS = (
    "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: NAME-settings\n  namespace: SPACE\ndata:\n  MODE: live\n"
)
MISTAKE = PATCH.replace("{requests: {cpu: 150m}}", "{requests: {cpu: 150m, memory: 400m}}")
DEFINITION = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: NAME.example.com
spec:
  group: example.com
  names: {kind: Thing, plural: NAME}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
"""
PROPERTY = """\
          field{number}:
            description: The amount of some resource that the thing may use, which is never less than it requests.
            type: string
"""
KUSTOMIZATION = """\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: {name}
  namespace: flux-system
spec:
  interval: 10m
  path: ./{path}
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
"""
SOURCE = """\
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: flux-system
  namespace: flux-system
spec:
  interval: 10m
  url: https://git.example.com/shop/fleet
"""
RELEASE = """\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: {name}
  namespace: {namespace}
spec:
  interval: 10m
  chart:
    spec:
      chart: ./charts/{chart}
      sourceRef:
        kind: GitRepository
        name: flux-system
        namespace: flux-system
  values:
    resources:
      requests:
        cpu: {cpu}m
        memory: {memory}
"""
CHARTS = 5
RELEASES_IN_A_TEAM = 10


class Shape(NamedTuple):
    folder: Path
    # The commands that render all of it, without reslint. The last one renders the file that is edited.
    renders: list[list[str]]
    # A file with `cpu: 100m` in it.
    edited: str


def _named(text: str, name: str) -> str:
    return (
        text.replace("SUFFIX", "http").replace("NAME", name).replace(f"POD_{name}", "POD_NAME").replace("SPACE", "shop")
    )


def _kustomization(folder: Path, start: str = "", **fields: object) -> None:
    write(folder / "kustomization.yaml", start + "".join(f"{key}: {json.dumps(v)}\n" for key, v in fields.items()))


def _application_files(folder: Path, name: str) -> None:
    files = {"deployment.yaml": DEPLOYMENT, "service.yaml": SERVICE, "account.yaml": ACCOUNT, "settings.yaml": SETTINGS}
    for file, text in files.items():
        write(folder / file, _named(text, name))
    _kustomization(folder, resources=list(files))


def _overlay(folder: Path, base: str, name: str, patch: str = PATCH, **fields: object) -> None:
    write(folder / "patch.yaml", patch.replace("NAME", name))
    _kustomization(folder, resources=[base], patches=[{"path": "patch.yaml"}], **fields)


def _builds(folder: Path, roots: list[str], edited: str) -> Shape:
    commit(folder)
    return Shape(folder, [["kustomize", "build", root] for root in roots], edited)


def shared_base(folder: Path, overlays: int = 30) -> Shape:
    """A base of 70 objects, and 12 components that each patch some of its workloads. Each overlay takes 4 of them."""
    names = [f"app-{number}" for number in range(17)]
    for name in names:
        _application_files(folder / "base" / name, name)
    write(folder / "base" / "common.yaml", "---\n".join(_named(text, "common") for text in (ACCOUNT, SETTINGS)))
    _kustomization(folder / "base", resources=[*names, "common.yaml"])
    for number in range(12):
        patches = [PATCH.replace("NAME", name).replace("150m", f"{110 + number}m") for name in names[number % 5 :: 5]]
        label = json.dumps([{"op": "add", "path": f"/metadata/labels/part-{number}", "value": "on"}])
        entries = [*({"patch": patch} for patch in patches), {"target": {"kind": "Deployment"}, "patch": label}]
        _kustomization(folder / "components" / f"part-{number}", COMPONENT, patches=entries)
    roots = [f"overlays/site-{number}" for number in range(overlays)]
    for number, root in enumerate(roots):
        components = [f"../../components/part-{(number + 3 * step) % 12}" for step in range(4)]
        patch = PATCH if number else MISTAKE
        _overlay(folder / root, "../../base", "app-5", patch, components=components, namespace=f"site-{number}")
    return _builds(folder, roots, "base/app-5/deployment.yaml")


def monorepo(folder: Path, services: int = 50) -> Shape:
    """60 files for each service: a base, three overlays, and plain manifests, pipelines and source code."""
    roots = []
    for number in range(services):
        name = f"app-{number}"
        top = f"services/{name}"
        _application_files(folder / top / "base", name)
        for stage in ("dev", "staging", "prod"):
            patch = PATCH if roots else MISTAKE
            _overlay(folder / top / stage, "../base", name, patch, namespace=f"{name}-{stage}")
            roots.append(f"{top}/{stage}")
        for other in range(4):
            write(folder / top / "tools" / f"tool-{other}.yaml", application(f"{name}-tool-{other}", f"{name}-tools"))
        for other in range(15):
            write(folder / top / "access" / f"user-{other}.yaml", _named(ACCOUNT, f"{name}-user-{other}"))
            write(folder / top / "pipelines" / f"step-{other}.yaml", "steps:\n" + "- run: make test\n" * 40)
            write(folder / top / "source" / f"part_{other}.go", "package main\n" + "// A line of code.\n" * 100)
    return _builds(folder, roots, f"{top}/base/deployment.yaml")


def deep_overlays(folder: Path, products: int = 25) -> Shape:
    """44 files and 1 MB for each product, most of it CRDs, below five levels of overlays that end in two roots."""
    schema = "".join(PROPERTY.format(number=number) for number in range(1000))
    roots = []
    for number in range(products):
        top, names = f"products/product-{number}", [f"app-{number}-{part}" for part in range(5)]
        for name in names:
            _application_files(folder / top / "base" / name, name)
        definitions = [f"things{number}x{part}" for part in range(6)]
        for name in definitions:
            write(folder / top / "base" / f"{name}.yaml", DEFINITION.replace("NAME", name) + schema)
        _kustomization(folder / top / "base", resources=[*names, *(f"{name}.yaml" for name in definitions)])
        below = "../base"
        for level in range(4):
            _overlay(folder / top / f"level-{level}", below, names[level])
            below = f"../level-{level}"
        for stage in ("staging", "prod"):
            _overlay(folder / top / stage, below, names[4], PATCH if roots else MISTAKE, namespace=f"{stage}-{number}")
            roots.append(f"{top}/{stage}")
    return _builds(folder, roots, f"{top}/base/{names[0]}/deployment.yaml")


def flux(folder: Path, releases: int = 100, clusters: int = 1) -> Shape:
    """Each cluster has its own releases of five local charts, in a namespace and a Kustomization for every ten."""
    for number in range(CHARTS):
        chart(folder / "charts" / f"chart-{number}", "{{ .Release.Name }}", "{{ .Release.Namespace }}")
    renders = []
    for cluster in (f"site-{number}" for number in range(clusters)):
        entry = f"clusters/{cluster}"
        objects = [SOURCE, KUSTOMIZATION.format(name="flux-system", path=entry)]
        write(folder / entry / "flux-system" / "gotk-sync.yaml", "---\n".join(objects))
        _kustomization(folder / entry / "flux-system", resources=["gotk-sync.yaml"])
        for first in range(0, releases, RELEASES_IN_A_TEAM):
            team = f"team-{first // RELEASES_IN_A_TEAM}"
            path, numbers = f"apps/{cluster}/{team}", range(first, min(first + RELEASES_IN_A_TEAM, releases))
            write(folder / entry / f"{team}.yaml", KUSTOMIZATION.format(name=team, path=path))
            _kustomization(folder / path, resources=[f"{cluster}-app-{number}.yaml" for number in numbers])
            renders.append(["kustomize", "build", path])
            for number in numbers:
                name, its_chart = f"{cluster}-app-{number}", f"chart-{number % CHARTS}"
                memory = "128Mi" if len(renders) > 1 else "400m"
                release = RELEASE.format(name=name, namespace=team, chart=its_chart, cpu=100, memory=memory)
                write(folder / path / f"{name}.yaml", release)
                values = f"--set=resources.requests.cpu=100m,resources.requests.memory={memory}"
                renders.append(["helm", "template", name, f"charts/{its_chart}", f"--namespace={team}", values])
    commit(folder)
    return Shape(folder, renders, f"{path}/{name}.yaml")
