"""Which kustomization includes which, and so which roots a file ends up in."""

import os
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from reslint.manifest.parse import ParseError
from reslint.manifest.records import Mode
from reslint.render.base import Render
from reslint.render.kustomize.kustomization import (
    Kustomization,
    Reference,
    Role,
    plugin_references,
    read_kustomization,
)
from reslint.settings import Settings
from reslint.span import Span
from reslint.workspace.repository import KUSTOMIZATION_NAMES, Repository, Unreadable, folder_of, is_within, join

# After this many look-ups by name, reading every kustomization is cheaper.
_FEW = 30


class Edge(NamedTuple):
    reference: Reference
    # As the reference spells it.
    path: str
    # The file that it leads to; for a folder, its kustomization.
    file: str | None
    is_folder: bool = False


class Graph:
    def __init__(self, repository: Repository, settings: Settings, paths: list[str]) -> None:
        self.repository = repository
        self.settings = settings
        self._listed = set(paths)
        self._unread = {path: repository.text_or_empty(path) for path in paths}
        self._kustomizations: dict[str, Kustomization | None] = {}
        self.edges: dict[str, list[Edge]] = {}
        self._referrers: dict[str, list[tuple[str, Role]]] = defaultdict(list)
        self._roots: dict[str, list[str]] = {}
        self._renders: dict[str, Render] = {}
        self._lookups = 0
        self._overlays = {repository.relative(path) for e in settings.environments for path in e.overlays}

    def kustomization(self, path: str) -> Kustomization | None:
        if path not in self._kustomizations:
            self._unread.pop(path, None)
            found = self._kustomizations[path] = self._read(path)
            try:
                self.edges[path] = list(self._edges(found)) if found else []
            except ParseError as error:
                self._kustomizations[path], self.edges[path] = Kustomization(path, error=error), []
            for edge in self.edges[path] if path in self._listed else ():
                if edge.file:
                    self._referrers[edge.file].append((path, edge.reference.role))
        return self._kustomizations[path]

    def _read(self, path: str) -> Kustomization | None:
        try:
            return read_kustomization(self.repository.read_text(path), path)
        except Unreadable as error:
            return Kustomization(path, error=ParseError(error.cause, Span(path)))

    def _edges(self, kustomization: Kustomization) -> Iterator[Edge]:
        folder = folder_of(kustomization.path)
        pending = list(kustomization.references)
        configurations = set()
        for reference in pending:
            edge = self._edge(reference, folder)
            yield edge
            for file in self._plugin_files(edge) if reference.role == "plugin" else ():
                if file not in configurations:
                    configurations.add(file)
                    pending += plugin_references(self.repository.text_or_empty(file), file)

    def _plugin_files(self, edge: Edge) -> list[str]:
        """A plugin's configuration is a file, or the resources of a folder."""
        if not edge.file or not edge.is_folder:
            return [edge.file] if edge.file else []
        inner = self._read(edge.file) or Kustomization(edge.file)
        edges = [self._edge(reference, folder_of(edge.file)) for reference in inner.references]
        # Patches could make the configuration name a URL that stands in no file.
        if inner.error or inner.keys.keys() - {"apiversion", "kind", "resources"} or any(e.is_folder for e in edges):
            raise ParseError("it builds the configuration of a generator or transformer", edge.reference.target.span)
        return [inner_edge.file for inner_edge in edges if inner_edge.file]

    def _edge(self, reference: Reference, folder: str) -> Edge:
        repository = self.repository
        path = join(folder, reference.target.value)
        if reference.is_remote or os.path.isabs(path) or "\0" in path or repository.leaves(path):
            return Edge(reference, path, None)
        path = repository.relative(repository.absolute(path))
        if not repository.is_folder(path):
            return Edge(reference, path, path if repository.exists(path) else None)
        files = (join(repository.real(path), name) for name in KUSTOMIZATION_NAMES)
        return Edge(reference, path, next(filter(repository.exists, files), None), is_folder=True)

    def _referrers_of(self, path: str) -> list[tuple[str, Role]]:
        if self._unread:
            self._lookups += 1
            name, folder = path.rpartition("/")[2], folder_of(path)
            is_folder = name in KUSTOMIZATION_NAMES
            word = self.repository.absolute(folder).rpartition(os.sep)[2] if is_folder else name
            for other, text in list(self._unread.items()):
                if (
                    self._lookups > _FEW
                    or word in text
                    or "ransformers" in text
                    or (is_folder and is_within(other, folder))
                ):
                    self.kustomization(other)
        return self._referrers.get(path, [])

    def _roots_of(self, path: str) -> list[str]:
        if path not in self._roots:
            reached = [path]
            for file in reached:
                reached += (referrer for referrer, _ in self._referrers_of(file) if referrer not in reached)
            found = [one for file in reached if file in self._listed and (one := self.kustomization(file))]
            tops = [one for one in found if not self._referrers_of(one.path) or folder_of(one.path) in self._overlays]
            # With no top, they include each other, and the build will say so.
            tops = tops or sorted(found)[:1]
            self._roots[path] = [top.path for top in tops if not top.is_component]
        return self._roots[path]

    def renders_of(self, path: str) -> list[Render]:
        roots = self._roots_of(path)
        for root in roots:
            if root not in self._renders:
                from reslint.render.kustomize.build import Build

                self._renders[root] = Build(self, root)
        return [self._renders[root] for root in roots]

    def mode_of(self, path: str) -> Mode | None:
        roles = {role for _, role in self._referrers_of(path)} - {"data"}
        if not roles and not (path in self._listed and self.kustomization(path)):
            return "plain"
        if self._roots_of(path):
            return None
        # Part of a component that nothing uses.
        return "plain" if roles == {"resource"} and path not in self._listed else "patch"

    def is_resource(self, path: str) -> bool:
        return path not in self._listed and any(role == "resource" for _, role in self._referrers_of(path))
