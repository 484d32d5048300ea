"""Which environment the output of a Kustomization or a HelmRelease goes to."""

from reslint.render.declarations import Declaration


def environment_of(declaration: Declaration) -> str | None:
    """Its own, unless its `kubeConfig` sends it to another cluster."""
    config = declaration.node.mapping("spec", "kubeConfig")
    cluster = config.mapping("secretRef").text("name") or config.mapping("configMapRef").text("name")
    return f"{declaration.environment}:{cluster}" if cluster and declaration.environment else declaration.environment
