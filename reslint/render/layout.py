"""What each file is part of: a chart, a kustomization, or nothing but its folder."""

from typing import TYPE_CHECKING

from reslint.manifest.records import Mode
from reslint.render.base import Render
from reslint.settings import Settings
from reslint.workspace.repository import KUSTOMIZATION_NAMES, Repository

if TYPE_CHECKING:
    from reslint.render.helm.releases import Releases
    from reslint.render.kustomize.graph import Graph


class Layout:
    def __init__(self, repository: Repository, settings: Settings) -> None:
        self._releases: Releases | None = None
        self._graph: Graph | None = None
        names = [(path, path.rpartition("/")[2]) for path in repository.manifests]
        charts = [path for path, name in names if name == "Chart.yaml" and repository.exists(path)]
        if charts:
            from reslint.render.helm import releases

            self._releases = releases.Releases(repository, settings, charts)
        kustomizations = [
            path
            for path, name in names
            if name in KUSTOMIZATION_NAMES and repository.exists(path) and not self._is_in_chart(path)
        ]
        if kustomizations:
            from reslint.render.kustomize import graph

            self._graph = graph.Graph(repository, settings, kustomizations)

    def _is_in_chart(self, path: str) -> bool:
        return self._releases is not None and self._releases.owns(path)

    def renders_of(self, path: str) -> list[Render]:
        """The renders whose result depends on this file."""
        renders: list[Render] = []
        if self._releases:
            renders += self._releases.renders_of(path)
        if self._graph:
            renders += self._graph.renders_of(path)
        return renders

    def mode_of(self, path: str) -> Mode | None:
        """How to read the file by itself; None if it is judged only through renders."""
        if self._is_in_chart(path):
            return None
        return self._graph.mode_of(path) if self._graph else "plain"

    def holds_literal_objects(self, path: str) -> bool:
        """Whether Kustomize takes whole objects from this file."""
        return self._graph is not None and self._graph.is_resource(path)
