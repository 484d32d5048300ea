"""Building one Kustomize root."""

import json
import os
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from reslint.kube.objects import Meta
from reslint.manifest.cursors import RenderedText
from reslint.manifest.read import mentions_resources
from reslint.manifest.records import Mode
from reslint.render.errors import BY_HAND, RenderError
from reslint.render.kustomize.failures import explain_failure
from reslint.render.kustomize.graph import Graph
from reslint.render.kustomize.patches import Patches
from reslint.render.kustomize.schemas import without_schemas
from reslint.render.kustomize.trace import KustomizeTracer
from reslint.render.kustomize.tree import WRAPPER, Tree
from reslint.render.process import ChildError
from reslint.render.renderer import Renderer, Tracer, Workbench
from reslint.render.tools import Job, ToolFailed, find_tool, run_job
from reslint.span import RenderedPath, Span
from reslint.workspace.filesystem import Unreadable
from reslint.workspace.paths import folder_of

_WORTH_BUILDING = ("LimitRange", "ResourceQuota", "Autoscaler", "ScaledObject", "RuntimeClass", "Template")


class KustomizeRecipe(NamedTuple):
    # The root's kustomization file.
    root: str

    def prepare(self, bench: Workbench, path: RenderedPath) -> "KustomizeRenderer":
        return KustomizeRenderer(self, bench, path)


class KustomizeRenderer(Renderer):
    def __init__(self, recipe: KustomizeRecipe, bench: Workbench, path: RenderedPath) -> None:
        super().__init__(bench, path)
        self.recipe = recipe
        self.tree = Tree(bench.shared(Graph), recipe.root)

    @property
    def inputs(self) -> Collection[str]:
        return self.tree.files

    @property
    def applied_files(self) -> Collection[str]:
        return [path for path, role in self.tree.files.items() if role != "data"]

    @cached_property
    def _patches(self) -> Patches:
        return Patches(self.tree.files, self.bench.text)

    def file_of(self, meta: Meta) -> str:
        return self.tree.origin(meta.source)

    def inputs_of(self, meta: Meta) -> Iterable[str]:
        yield self.file_of(meta)
        for path, role in self.tree.files.items():
            if role != "resource" and (role != "patch" or self._patches.may_change(path, meta.kind, meta.name)):
                yield path

    def written_files(self, *, failed: bool) -> Iterable[tuple[str, Mode]]:
        roles = ("patch", None, "resource") if failed or self._is_idle else ("patch", None)
        return ((path, "patch") for path, role in self.tree.files.items() if role in roles)

    def tracer(self) -> Tracer:
        rendered = RenderedText(self.bench.text(self.path), self.path)
        return KustomizeTracer(self.tree, self._patches, rendered, self.bench.text, self.rerun)

    @cached_property
    def _is_idle(self) -> bool:
        """Nothing in it bears on CPU or memory, so the build would be time lost."""
        texts = map(self.bench.text, self.tree.files)
        return not self.tree.is_remote and not any(
            not text or mentions_resources(text) or any(word in text for word in _WORTH_BUILDING) for text in texts
        )

    def run(self) -> str:
        return "" if self._is_idle and not self.tree.obstacle else self.rerun({})

    def rerun(self, edited: Mapping[str, str]) -> str:
        if self.tree.obstacle:
            raise self.tree.obstacle
        try:
            return self._build(self._contents(edited))
        except ToolFailed as error:
            raise explain_failure(str(error), self.tree) from None
        except ChildError as error:
            cause = f"this kustomization was not built: {error}"
            raise RenderError(Span(self.tree.root), cause, error.remedy or BY_HAND) from None

    def _contents(self, edited: Mapping[str, str]) -> dict[str, bytes]:
        contents = {}
        for path in self.tree.files:
            try:
                contents[path] = edited[path].encode() if path in edited else self.bench.repository.read_bytes(path)
            except Unreadable as error:
                raise RenderError(Span(path), error.cause, error.remedy) from None
        return contents

    def _build(self, contents: dict[str, bytes]) -> str:
        """First without the schemas of CRDs, and then with them, since a patch may reach into one."""
        roles = self.tree.files
        slim = {path: without_schemas(data) if roles[path] == "resource" else data for path, data in contents.items()}
        try:
            return self._run_kustomize(slim)
        except ToolFailed:
            if slim == contents:
                raise
        return self._run_kustomize(contents)

    def _run_kustomize(self, contents: dict[str, bytes]) -> str:
        settings, tree = self.bench.settings, self.tree
        kustomize = find_tool("kustomize", "version")
        tool = kustomize or find_tool("kubectl", "version", "--client")
        if tool is None:
            cause = "this kustomization was not built: kustomize (or kubectl) is not on PATH"
            raise RenderError(Span(tree.root), cause, "install either", "missing-tool")
        files = {tree.staged(path): data for path, data in contents.items()}
        # Only a kustomization can ask for origins, so one is put around the root.
        wrapper = {"resources": [f"../{tree.staged(folder_of(tree.root))}"], "buildMetadata": ["originAnnotations"]}
        files[f"{WRAPPER}/kustomization.yaml"] = json.dumps(wrapper, ensure_ascii=False).encode(errors="replace")

        def words(folder: str) -> list[str]:
            return ["build" if kustomize else "kustomize", os.path.join(folder, WRAPPER)]

        def environment(folder: str) -> dict[str, str]:
            variables = {"KUSTOMIZE_PLUGIN_HOME": folder, "TMPDIR": folder, "KUBERC": "off", "GIT_TERMINAL_PROMPT": "0"}
            return variables if settings.allow_remote else variables | {"GIT_ALLOW_PROTOCOL": "none"}

        links = {tree.staged(link): tree.staged(target) for link, target in tree.links.items()}
        return run_job(Job(tool, words, files, environment, links), cached=settings.cache and not tree.is_remote)
