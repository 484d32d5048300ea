"""Units: the sets of manifests that get applied together."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reslint.kube.objects import Meta
from reslint.manifest.records import Manifest
from reslint.render.base import Render


class Source:
    """One file, or one render."""

    def __init__(self, path: str, manifests: list[Manifest], render: Render | None = None) -> None:
        self.path = path
        self.manifests = manifests
        self.render = render
        self.failed = False
        # A patch or a values file, checked as it is written besides being rendered.
        self.is_input = False

    def inputs_of(self, meta: Meta) -> Iterable[str]:
        if self.render is None:
            return (self.path,)
        return self.render.inputs if self.failed else self.render.inputs_of(meta)

    def file_of(self, meta: Meta) -> str:
        if self.render is None:
            return self.path
        return self.render.entry if self.failed else self.render.file_of(meta)


class Unit:
    def __init__(
        self,
        name: str,
        sources: list[Source],
        namespace: str | None = None,
        *,
        is_environment: bool = False,
        node: str | None = None,
    ) -> None:
        self.name = name
        self.sources = sources
        # For objects that name none.
        self.namespace = namespace
        # The user has said that all of these sources go together, and with no others.
        self.is_environment = is_environment
        self.node = node

    def manifests(self) -> Iterator[tuple[Source, Manifest]]:
        return ((source, manifest) for source in self.sources for manifest in source.manifests)

    def namespace_of(self, source: Source, meta: Meta) -> str | None:
        render = source.render
        if render is None:
            return meta.namespace or self.namespace
        if meta.namespace in (None, render.unnamed_namespace):
            return render.namespace or self.namespace
        return meta.namespace


class Loaded(NamedTuple):
    units: list[Unit]
    # Policies written in files that only Kustomize applies. They can match objects of other units.
    literal: list[Source]
    # The config's `context`.
    context: list[Source]
