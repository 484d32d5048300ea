"""Specs, each of which says what to render and what the result is, and the renders that are made from them."""

from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Literal, NamedTuple

from reslint.kube.objects import Meta
from reslint.manifest.records import Mode
from reslint.render.errors import RenderError
from reslint.render.excerpt import Excerpt
from reslint.render.renderer import Recipe, Renderer, Tracer, Workbench
from reslint.span import RenderedPath, Span

# Helm needs a namespace to render for. This one stands for "none".
UNNAMED_NAMESPACE = "release-namespace"

ToolName = Literal["helm", "kustomize", "flux", "argocd", "helmfile"]

# How a render stands to the others of its family.
Standing = Literal[
    "alone",  # it is judged by itself
    "defaults",  # a chart's own values, which may leave things for every variant to supply
    "variant",  # values that are laid over the defaults
    "ci",  # values for a chart's own tests: they have to render, and may lack what the defaults may lack
]


class ObjectPattern(NamedTuple):
    """An empty name or namespace stands for any. The group and the kind may hold wildcards."""

    group: str
    kind: str
    name: str = ""
    namespace: str = ""

    def matches(self, meta: Meta, namespace: str | None) -> bool:
        is_of_kind = fnmatchcase(meta.group, self.group) and fnmatchcase(meta.kind, self.kind)
        return is_of_kind and self.name in ("", meta.name) and self.namespace in ("", namespace)


class Spec(NamedTuple):
    # The name of the unit that it makes.
    name: str
    # The file that stands for it: its kustomization, its last values file, or the object that asks for it.
    entry: str
    # Renders of one family are alternatives of one another.
    family: str
    recipe: Recipe
    tool: ToolName
    # For objects that name none.
    namespace: str | None = None
    # The environment that asks for exactly this render.
    environment: str | None = None
    standing: Standing = "alone"
    # Whether an environment of the config takes it when its paths hold `entry`. Not so a chart's many values files.
    joins_by_path: bool = True
    # What it cannot see, and what could change any finding on what is missing.
    assumes: tuple[str, ...] = ()
    # The object that asks for it, such as a HelmRelease. A finding goes here if it has no place in the repository.
    declared_at: Span | None = None
    # The files that this object, and the objects that it refers to, are made from.
    declared_in: tuple[str, ...] = ()
    # Where this object and those that it refers to stand, in files or in earlier renders.
    made_from: tuple[Excerpt, ...] = ()
    # If set, it is no unit, and is rendered only to find the objects of these names, which deploy its files again.
    bootstrap: frozenset[str] = frozenset()
    # Its output is only further objects to resolve, and they may deploy to any environment.
    generates: bool = False
    # The objects whose `replicas` a sync leaves as it is in the cluster.
    ignored_replicas: tuple[ObjectPattern, ...] = ()


class Render:
    """A spec, bound to the files of one run."""

    def __init__(self, spec: Spec, bench: Workbench, path: RenderedPath) -> None:
        self.spec = spec
        self.path = path
        self.renderer = spec.recipe.prepare(bench, path)
        self.name, self.entry, self.family = spec.name, spec.entry, spec.family
        self.namespace, self.assumes = spec.namespace, spec.assumes

    @cached_property
    def inputs(self) -> Collection[str]:
        """Every file that the result depends on."""
        return dict.fromkeys((self.entry, *self.renderer.inputs, *self.spec.declared_in))

    @property
    def text(self) -> str:
        """Empty until it has run."""
        return self.renderer.bench.text(self.path)

    def input_texts(self) -> Iterable[str]:
        """Of the files that its tools read. They tell what the output may hold."""
        return map(self.renderer.bench.text, self.renderer.inputs)

    def inputs_of(self, meta: Meta) -> Iterable[str]:
        """The files that one rendered object depends on."""
        yield self.entry
        yield from self.renderer.inputs_of(meta)
        yield from self.spec.declared_in

    def file_of(self, meta: Meta) -> str:
        return self.renderer.file_of(meta) or self.entry

    def namespace_of(self, meta: Meta) -> str | None:
        return self.namespace if meta.namespace in (None, UNNAMED_NAMESPACE) else meta.namespace

    def written_files(self, *, failed: bool) -> Iterable[tuple[str, Mode]]:
        return (pair for stage in self.renderer.stages() for pair in stage.written_files(failed=failed))

    def run(self) -> str:
        """Runs each stage, and leaves its text on the workbench. Raises `RenderError`."""
        outputs = self.renderer.bench.outputs
        for stage in self.renderer.stages():
            outputs[stage.path] = stage.run()
        return outputs[self.path]


class Refusal(NamedTuple):
    """The recipe of something that is deployed and cannot be rendered."""

    error: RenderError
    # Values files, which are checked as they are written.
    files: tuple[str, ...] = ()

    def prepare(self, bench: Workbench, path: RenderedPath) -> Renderer:
        return _Refused(self, bench, path)


class _Refused(Renderer):
    def __init__(self, refusal: Refusal, bench: Workbench, path: RenderedPath) -> None:
        super().__init__(bench, path)
        self._refusal = refusal

    @property
    def inputs(self) -> Collection[str]:
        return self._refusal.files

    def written_files(self, *, failed: bool) -> Iterable[tuple[str, Mode]]:
        return ((path, "values") for path in self._refusal.files)

    def rerun(self, edited: Mapping[str, str]) -> str:
        raise self._refusal.error

    def tracer(self) -> Tracer:
        raise LookupError(f"{self.path} has no text to trace")
