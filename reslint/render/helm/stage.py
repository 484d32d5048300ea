"""Finding Helm within a render."""

from reslint.render.helm.release import HelmRenderer
from reslint.render.spec import Render


def helm_stages(render: Render) -> list[HelmRenderer]:
    """A release has one, also under a post-renderer. A kustomization has one for each of its `helmCharts`."""
    return [stage for stage in render.renderer.stages() if isinstance(stage, HelmRenderer)]
