"""Specs, each of which says what to render and what the result is, and the renders that are made from them."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Literal, NamedTuple

from reslint.kube.objects import Meta
from reslint.manifest.cursors import Cursor
from reslint.manifest.records import Mode
from reslint.render.errors import RenderError
from reslint.render.excerpt import Excerpt
from reslint.render.renderer import Recipe, Workbench
from reslint.settings import KubernetesVersion
from reslint.span import RenderedPath, Span

# Helm needs a namespace to render for. This one stands for "none".
UNNAMED_NAMESPACE = "release-namespace"
# The name of a release whose real name is not known.
UNNAMED_RELEASE = "release-name"

ToolName = Literal["helm", "kustomize", "flux", "argocd", "helmfile"]

# How a render stands to the others of its family.
FamilyRole = Literal[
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
    # If not, the difference in `replicas` starts no sync, but a sync for another reason still sets the count.
    holds_in_sync: bool = True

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
    standing: FamilyRole = "alone"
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
    # Which of the object's sources it is for, if the object has several.
    part: int = 0
    # Its output is only further objects to resolve, and they may deploy to any environment.
    generates: bool = False
    # The objects whose `replicas` a sync leaves as it is in the cluster.
    ignored_replicas: tuple[ObjectPattern, ...] = ()
    # The name that Helm knows it by, which `--unit` takes too.
    release_name: str = ""
    # If set, it is only for the environments of this version of Kubernetes, and the others have a render of their own.
    version: KubernetesVersion | None = None


class Render:
    """A spec, bound to the files of one run."""

    def __init__(self, spec: Spec, bench: Workbench, path: RenderedPath) -> None:
        self.spec = spec
        self.path = path
        self._bench = bench
        self.renderer = spec.recipe.prepare(bench, path)
        self.name, self.entry, self.family = spec.name, spec.entry, spec.family
        self.namespace = spec.namespace

    @cached_property
    def assumes(self) -> tuple[str, ...]:
        own = (assumption for stage in self.renderer.stages() for assumption in stage.assumes)
        return tuple(dict.fromkeys((*self.spec.assumes, *own)))

    @cached_property
    def inputs(self) -> Collection[str]:
        """Every file that the result depends on."""
        return dict.fromkeys((self.entry, *self._own_inputs, *self.spec.declared_in))

    @cached_property
    def _own_inputs(self) -> list[str]:
        return [path for path in self.renderer.inputs if not self._bench.repository.is_mounted(path)]

    @property
    def text(self) -> str:
        """Empty until it has run."""
        return self._bench.text(self.path)

    def input_texts(self) -> Iterable[str]:
        """Of the files that its tools read. They tell what the output may hold."""
        return map(self._bench.text, self._own_inputs)

    def inputs_of(self, meta: Meta) -> Iterable[str]:
        """The files that one rendered object depends on."""
        yield self.entry
        yield from self.renderer.inputs_of(meta)
        yield from self.spec.declared_in

    def file_of(self, meta: Meta) -> str:
        file = self.renderer.file_of(meta)
        return file if file and not self._bench.repository.is_mounted(file) else self.entry

    def namespace_of(self, meta: Meta) -> str | None:
        return self.namespace if meta.namespace in (None, UNNAMED_NAMESPACE) else meta.namespace

    def written_files(self, *, failed: bool) -> Iterable[tuple[str, Mode]]:
        files = (file for stage in self.renderer.stages() for file in stage.written_files(failed=failed))
        return ((path, mode) for path, mode in files if not self._bench.repository.is_mounted(path))

    def written_values(self) -> Iterable[Cursor]:
        return (cursor for stage in self.renderer.stages() for cursor in stage.written_values())

    def editable(self, span: Span) -> Span:
        """The span, unless it lies where nobody can edit it. Then the object that asks for the render stands in."""
        if span.is_rendered or self._bench.is_editable(span.path):
            return span
        return self.spec.declared_at or Span(self.entry)

    def run(self) -> str:
        """Runs each stage, and leaves its text on the workbench. Raises `RenderError`."""
        outputs = self._bench.outputs
        try:
            for stage in self.renderer.stages():
                outputs[stage.path] = stage.run()
        except RenderError as error:
            is_fetched = error.reason == "input" and self._bench.repository.is_mounted(error.span.path)
            reason = "fetched-input" if is_fetched else error.reason
            raise RenderError(self.editable(error.span), error.cause, error.remedy, reason) from None
        return outputs[self.path]
