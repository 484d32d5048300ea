"""Building one Kustomize root."""

import json
import os
import posixpath
import re
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from reslint.kube.objects import Meta
from reslint.manifest.nodes import Mapping as MappingNode
from reslint.manifest.nodes import Place
from reslint.manifest.parse import ParseError, parse
from reslint.manifest.read import mentions_resources
from reslint.manifest.records import Mode
from reslint.render.base import BY_HAND, NOT_ON_PATH, Render, RenderError
from reslint.render.kustomize.graph import Edge, Graph
from reslint.render.kustomize.kustomization import Role
from reslint.render.kustomize.schemas import without_schemas
from reslint.render.process import ChildError
from reslint.render.tools import Job, ToolFailed, find_tool, run_job, shortened
from reslint.span import Span
from reslint.workspace.repository import Unreadable, folder_of, is_within, join

if TYPE_CHECKING:
    from reslint.render.kustomize.patches import Patches
    from reslint.render.kustomize.trace import Tracer

_TREE = "tree"
_WORTH_BUILDING = ("LimitRange", "ResourceQuota", "Autoscaler", "ScaledObject", "RuntimeClass", "Template")
_NEEDS_HELM = "it needs Kustomize's Helm plugin, which reslint never enables"
# Each level of inclusion wraps Kustomize's message again; the cause comes last.
_LEVEL = re.compile(r"(?:recursed accumulation of (?:component )?path|couldn't make target for path) '([^']*)': ")


class Build(Render):
    def __init__(self, graph: Graph, root: str) -> None:
        self.repository = graph.repository
        self._graph = graph
        self.entry = self.family = root
        self.name = folder_of(root)
        # Each file, in the order that Kustomize applies them: a later one overrides an earlier.
        self.files: dict[str, Role | None] = {}
        self.has_replacements = False
        self._links: dict[str, str] = {}
        self._obstacle: RenderError | None = None
        self._is_remote = False
        self._needs_schemas = False
        self._visit(root, set())
        self.text = ""

    def _visit(self, path: str, entered: set[str]) -> None:
        kustomization = self._graph.kustomization(path)
        entered.add(path)
        if kustomization and kustomization.error:
            self._refuse(kustomization.error.span, kustomization.error.problem, f"mend that, or {BY_HAND}")
        keys = kustomization.keys if kustomization else {}
        self.has_replacements |= not keys.keys().isdisjoint(("replacements", "vars", "transformers"))
        for key in keys.keys() & {"helmcharts", "helmchartinflationgenerator"}:
            self._refuse(keys[key], _NEEDS_HELM, BY_HAND)
        for edge in sorted(self._graph.edges[path], key=lambda edge: edge.reference.role != "resource"):
            if edge.file is None:
                self._dangle(edge)
            elif not edge.is_folder:
                self.files.setdefault(edge.file, edge.reference.role)
            else:
                if folder_of(edge.file) != edge.path:
                    self._links[edge.path] = folder_of(edge.file)
                if edge.file not in entered:
                    self._visit(edge.file, entered)
        self.files[path] = None

    def _dangle(self, edge: Edge) -> None:
        text, span = edge.reference.target
        if edge.reference.is_remote:
            self._is_remote = True
            if not self._graph.settings.allow_remote:
                self._refuse(
                    span, f"{shortened(text)} is remote", "pass --allow-remote to fetch it, or keep a copy here"
                )
        elif "\0" in text or os.path.isabs(text) or self.repository.leaves(edge.path):
            self._refuse(span, f"{text} lies outside the repository", f"keep a copy here, or {BY_HAND}")
        else:
            problem = "has no kustomization" if edge.is_folder else "does not exist"
            self._refuse(span, f"{shortened(text)} {problem}", "add it, or remove this entry")

    def _refuse(self, span: Span, cause: str, remedy: str) -> None:
        self._obstacle = self._obstacle or RenderError(span, f"this kustomization was not built: {cause}", remedy)

    @property
    def path(self) -> str:
        """Not by its name, which a chart in the same folder shares."""
        return f"\0{self.entry}"

    @property
    def inputs(self) -> Collection[str]:
        return self.files

    @cached_property
    def _top(self) -> str:
        """The folder whose tree is copied."""
        paths = (*self.files, *self._links)
        return os.path.commonpath(
            [self.repository.root, *(os.path.dirname(self.repository.absolute(p)) for p in paths)]
        )

    def _staged(self, path: str) -> str:
        return join(_TREE, os.path.relpath(self.repository.absolute(path), self._top).replace(os.sep, "/"))

    @cached_property
    def _is_idle(self) -> bool:
        """Nothing in it bears on CPU or memory, so the build would be time lost."""
        texts = map(self.repository.text_or_empty, self.files)
        return not self._is_remote and not any(
            not text or mentions_resources(text) or any(word in text for word in _WORTH_BUILDING) for text in texts
        )

    def run(self) -> str:
        if self._obstacle:
            raise self._obstacle
        try:
            self.text = "" if self._is_idle else self._first_run()
        except ToolFailed as error:
            raise self._failure(str(error)) from None
        except ChildError as error:
            raise RenderError(Span(self.entry), f"this kustomization was not built: {error}", BY_HAND) from None
        return self.text

    def _first_run(self) -> str:
        try:
            return self.rerun({})
        except ToolFailed:
            # A patch may reach into the schema of a CRD.
            if not any("openAPIV3Schema:" in self.repository.text_or_empty(path) for path in self.files):
                raise
        self._needs_schemas = True
        return self.rerun({})

    def _failure(self, printed: str) -> RenderError:
        """At the innermost kustomization that fails, so that a broken base is one finding for all its overlays."""
        lines = [line for line in printed.splitlines() if line.strip() and not line.startswith("# Warning")]
        *levels, cause = _LEVEL.split(" ".join(lines))
        by_folder = {self._staged(folder_of(path)): path for path, role in self.files.items() if role is None}
        path = by_folder.get(levels[-1], self.entry) if levels else self.entry
        if "--enable-helm" in printed:
            return RenderError(Span(path), f"this kustomization was not built: {_NEEDS_HELM}", BY_HAND)
        if "is not in or below" in printed and (outside := self._outside_its_folder(path)):
            text, span = outside.reference.target
            cause = f"this kustomization was not built: {shortened(text)} is a file outside its folder"
            build = f"kustomize build --load-restrictor LoadRestrictionsNone {self.repository.shown(folder_of(path))}"
            return RenderError(span, cause, f"move the file into a base, or pipe `{build}` to `reslint check -`")
        cause = re.sub(r"^[Ee]rror: ", "", re.sub(rf"(?<![\w/.-])(?:\.\./)?{_TREE}(?:/|(?='))", "", cause))
        remedy = f"`kustomize build {self.repository.shown(folder_of(path))}` shows more"
        return RenderError(Span(path), f"this kustomization does not build: {shortened(cause)}", remedy)

    def _outside_its_folder(self, path: str) -> Edge | None:
        files = (edge for edge in self._graph.edges[path] if edge.file and not edge.is_folder)
        return next((edge for edge in files if not is_within(edge.path, folder_of(path))), None)

    def rerun(self, edited: Mapping[str, str]) -> str:
        settings = self._graph.settings
        kustomize = find_tool("kustomize", "version")
        tool = kustomize or find_tool("kubectl", "version", "--client")
        if tool is None:
            cause = f"this kustomization was not built: kustomize (or kubectl) {NOT_ON_PATH}"
            raise RenderError(Span(self.entry), cause, "install either")
        files = {}
        for path, role in self.files.items():
            try:
                data = edited[path].encode() if path in edited else self.repository.read_bytes(path)
            except Unreadable as error:
                raise RenderError(Span(path), error.cause, error.remedy) from None
            files[self._staged(path)] = data if role != "resource" or self._needs_schemas else without_schemas(data)
        # Only a kustomization can ask for origins, so one is put around the root.
        wrapper = {"resources": [f"../{self._staged(self.name)}"], "buildMetadata": ["originAnnotations"]}
        files["wrapper/kustomization.yaml"] = json.dumps(wrapper, ensure_ascii=False).encode(errors="replace")

        def environment(folder: str) -> dict[str, str]:
            offline = {} if settings.allow_remote else {"GIT_ALLOW_PROTOCOL": "none"}
            return {
                "KUSTOMIZE_PLUGIN_HOME": folder,
                "TMPDIR": folder,
                "KUBERC": "off",
                "GIT_TERMINAL_PROMPT": "0",
            } | offline

        links = {self._staged(link): self._staged(target) for link, target in self._links.items()}
        job = Job(tool, ("build" if kustomize else "kustomize", "wrapper"), files, environment, links)
        return run_job(job, cached=settings.cache and not self._is_remote)

    def origin(self, annotation: str | None) -> str:
        """The file that Kustomize's origin annotation names, or else the root's kustomization."""
        try:
            root = parse(annotation or "", Place("")).root
        except ParseError:
            root = None
        if not isinstance(root, MappingNode) or root.text("repo"):
            return self.entry
        staged = posixpath.relpath(join("wrapper", root.text("path") or root.text("configuredIn")), _TREE)
        path = self.repository.relative(os.path.normpath(os.path.join(self._top, staged)))
        return next((file for file in (path, self.repository.real(path)) if file in self.files), self.entry)

    def file_of(self, meta: Meta) -> str:
        return self.origin(meta.source)

    def inputs_of(self, meta: Meta) -> Iterable[str]:
        yield self.entry
        yield self.file_of(meta)
        for path, role in self.files.items():
            if role != "resource" and (role != "patch" or self.patches.may_change(path, meta.kind, meta.name)):
                yield path

    def written_files(self, *, failed: bool) -> Iterable[tuple[str, Mode]]:
        roles = ("patch", None, "resource") if failed or self._is_idle else ("patch", None)
        return ((path, "patch") for path, role in self.files.items() if role in roles)

    @cached_property
    def patches(self) -> "Patches":
        from reslint.render.kustomize.patches import Patches

        return Patches(self.files, self.repository.text_or_empty)

    @cached_property
    def tracer(self) -> "Tracer":
        from reslint.render.kustomize.trace import Tracer

        return Tracer(self)
