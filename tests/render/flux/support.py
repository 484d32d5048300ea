"""Short ways to write Flux's objects. In each, `spec` is block YAML whose first line is line 6."""

import textwrap

from tests.render.support import chart, pack

SMALL_LIMIT = "{limits: {memory: 64Mi}}"
OWN_SOURCE = "{kind: GitRepository, name: flux-system}"


def _object(api_version, kind, name, namespace, first, spec):
    metadata = f"{{name: {name}, namespace: {namespace}}}" if namespace else f"{{name: {name}}}"
    rest = textwrap.indent(textwrap.dedent(spec).strip("\n"), "  ")
    return f"apiVersion: {api_version}\nkind: {kind}\nmetadata: {metadata}\nspec:\n  {first}\n{rest}\n"


def kustomization(path, spec="", *, name="apps", namespace="flux-system", source=OWN_SOURCE):
    spec = textwrap.dedent(spec).strip("\n") + f"\npath: {path}\ninterval: 1m\nprune: true"
    return _object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, namespace, f"sourceRef: {source}", spec)


def helm_release(spec="", *, name="shop", namespace="shop", chart=f"chart: charts/app, sourceRef: {OWN_SOURCE}"):
    first = f"chart: {{spec: {{{chart}}}}}" if chart else "interval: 1m"
    return _object("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, namespace, first, spec)


def source(kind, name, fields, namespace=None):
    return _object("source.toolkit.fluxcd.io/v1", kind, name, namespace, "interval: 1m", fields)


def config_map(name, data, namespace="flux-system"):
    """`data` starts on line 5."""
    head = f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}, namespace: {namespace}}}\n"
    return f"{head}data:\n{textwrap.indent(textwrap.dedent(data).strip(), '  ')}\n"


def mirrored_chart(project, *arguments, **keywords):
    """The chart `app` of https://charts.example.com and of oci://example.com/charts, as an archive."""
    chart(project, *arguments, folder="mirror/app", **keywords)
    pack(project, "mirror/app")
    mirrors = "{'https://charts.example.com': mirror, 'oci://example.com/charts': mirror}"
    project.write(".reslint.yaml", f"version: 1\nmirrors: {mirrors}")
    project.commit()


def workloads(project, *words):
    """Each as "environment namespace/name"."""
    found = project.json("explain", *words)["workloads"]
    return sorted(f"{one['environment']} {one['namespace']}/{one['name']}" for one in found)
