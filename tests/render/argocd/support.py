"""Short ways to write Applications and ApplicationSets."""

import textwrap

URL = "https://git.example.com/shop/deploy.git"
SMALL_LIMIT = "resources: {limits: {memory: 64Mi}}"


def application(source, *, name="shop", destination="name: prod, namespace: shop", more=""):
    """`source` is flow YAML without its braces and without the `repoURL`, and is on line 6. `more` is on line 7."""
    url = "" if "repoURL" in source else f"repoURL: '{URL}', "
    return (
        f"apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {name}}}\nspec:\n"
        f"  destination: {{{destination}}}\n  source: {{{url}{source}}}\n" + (f"  {more}\n" if more else "")
    )


def with_sources(*sources, name="shop"):
    """The first source is on line 7."""
    head = application("", name=name).partition("  source:")[0]
    return head + "  sources:\n" + "".join(f"  - {{{source}}}\n" for source in sources)


def application_set(generators, *, name="{{name}}", source="path: api", destination="name: prod", more=""):
    """`generators` is on line 5, the destination on line 9 and the source on line 10. `more` starts on line 11."""
    return (
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: set}\nspec:\n"
        f"  generators: {generators}\n  template:\n    metadata: {{name: '{name}'}}\n    spec:\n"
        f"      destination: {{{destination}}}\n      source: {{repoURL: '{URL}', {source}}}\n"
        + textwrap.indent(textwrap.dedent(more).lstrip("\n"), "  ")
    )


def cluster_secret(name, labels="", server=None):
    return (
        f"apiVersion: v1\nkind: Secret\nmetadata:\n  name: cluster-{name.lower()}\n"
        f"  labels: {{argocd.argoproj.io/secret-type: cluster, {labels}}}\n"
        f"stringData: {{name: {name}, server: '{server or f'https://{name.lower()}.example.com'}'}}\n"
    )


def deployed(project, *words):
    """Each workload as "environment unit namespace/name", with no word for the unit's kind."""
    workloads = project.json("explain", *words)["workloads"]
    return sorted(
        f"{one['environment']} {one['unit'].removeprefix('Application ')} {one['namespace']}/{one['name']}"
        for one in workloads
    )


def not_judged(project, *words):
    return [unit["why"] for unit in project.json("units", *words)["units"] if not unit["rendered"]]
