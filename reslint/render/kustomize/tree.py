"""All that one build loads, found by following its kustomizations."""

import os
import posixpath
from functools import cached_property

from reslint.manifest.nodes import Mapping, Place
from reslint.manifest.parse import ParseError, parse
from reslint.render.errors import BY_HAND, RenderError
from reslint.render.kustomize.graph import Edge, Graph
from reslint.render.kustomize.kustomization import FileRole
from reslint.render.tools import shortened
from reslint.span import Span
from reslint.workspace.paths import folder_of, join

# The names, in the temporary folder, of the copied files and of the kustomization that is put around them.
COPY = "tree"
WRAPPER = "wrapper"
NEEDS_HELM = "it needs Kustomize's Helm plugin, which reslint never enables"


class Tree:
    def __init__(self, graph: Graph, root: str) -> None:
        self.graph = graph
        self.repository = graph.repository
        self.root = root
        # Each file, in the order that Kustomize applies them: a later one overrides an earlier.
        # A kustomization has no role.
        self.files: dict[str, FileRole | None] = {}
        # From a folder as a kustomization names it to the folder that the link leads to.
        self.links: dict[str, str] = {}
        self.has_replacements = False
        self.is_remote = False
        # The first reason why it cannot be built.
        self.obstacle: RenderError | None = None
        self._visit(root, set())

    def _visit(self, path: str, entered: set[str]) -> None:
        kustomization = self.graph.kustomization(path)
        entered.add(path)
        if kustomization and kustomization.error:
            self._refuse(kustomization.error.span, kustomization.error.problem, f"mend that, or {BY_HAND}")
        keys = kustomization.keys if kustomization else {}
        self.has_replacements |= not keys.keys().isdisjoint(("replacements", "vars", "transformers"))
        for key in keys.keys() & {"helmcharts", "helmchartinflationgenerator"}:
            self._refuse(keys[key], NEEDS_HELM, BY_HAND)
        for edge in sorted(self.graph.edges[path], key=lambda edge: edge.reference.role != "resource"):
            if edge.file is None:
                self._dangle(edge)
            elif not edge.is_folder:
                self.files.setdefault(edge.file, edge.reference.role)
            else:
                if folder_of(edge.file) != edge.path:
                    self.links[edge.path] = folder_of(edge.file)
                if edge.file not in entered:
                    self._visit(edge.file, entered)
        self.files[path] = None

    def _dangle(self, edge: Edge) -> None:
        text, span = edge.reference.target
        if edge.reference.is_remote:
            self.is_remote = True
            if not self.graph.settings.allow_remote:
                remedy = "pass --allow-remote to fetch it, or keep a copy here"
                self._refuse(span, f"{shortened(text)} is remote", remedy)
        elif "\0" in text or os.path.isabs(text) or self.repository.leaves(edge.path):
            self._refuse(span, f"{text} lies outside the repository", f"keep a copy here, or {BY_HAND}")
        else:
            problem = "has no kustomization" if edge.is_folder else "does not exist"
            self._refuse(span, f"{shortened(text)} {problem}", "add it, or remove this entry")

    def _refuse(self, span: Span, cause: str, remedy: str) -> None:
        self.obstacle = self.obstacle or RenderError(span, f"this kustomization was not built: {cause}", remedy)

    @cached_property
    def _top(self) -> str:
        """The folder whose tree is copied."""
        folders = (os.path.dirname(self.repository.absolute(path)) for path in (*self.files, *self.links))
        return os.path.commonpath([self.repository.root, *folders])

    def staged(self, path: str) -> str:
        """Where a file's copy lies in the temporary folder."""
        return join(COPY, os.path.relpath(self.repository.absolute(path), self._top).replace(os.sep, "/"))

    def origin(self, annotation: str | None) -> str:
        """The file that Kustomize's origin annotation names, or else the root's kustomization."""
        try:
            origin = parse(annotation or "", Place("")).root
        except ParseError:
            origin = None
        if not isinstance(origin, Mapping) or origin.text("repo"):
            return self.root
        staged = posixpath.relpath(join(WRAPPER, origin.text("path") or origin.text("configuredIn")), COPY)
        path = self.repository.relative(os.path.normpath(os.path.join(self._top, staged)))
        return next((file for file in (path, self.repository.real(path)) if file in self.files), self.root)
