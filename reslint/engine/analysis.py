"""What every command starts from: the named workloads, each admitted in its namespace."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from reslint.kube.objects import Meta
from reslint.manifest.records import Manifest
from reslint.model.admitted import AdmittedWorkload
from reslint.model.loader import Loader, Progress
from reslint.model.namespaces import DeployedNamespace, deployed_namespaces
from reslint.model.scope import Matcher
from reslint.model.search import load_with_supporting
from reslint.model.units import Source, Unit
from reslint.render.base import Render, Traced, is_rendered
from reslint.settings import Settings
from reslint.span import Span
from reslint.workspace.repository import Repository, is_within
from reslint.workspace.workers import usable_cores


class Analysis:
    def __init__(self, repository: Repository, settings: Settings, progress: Progress | None = None) -> None:
        self.settings = settings
        self.repository = repository
        loader = Loader(self.repository, settings, progress)
        load_with_supporting(loader)
        loaded = loader.result()
        self.units = loaded.units
        self.context = loaded.context
        self.matcher = Matcher(loaded, settings.namespace)
        self.renders = {source.path: source.render for unit in self.units for source in unit.sources if source.render}
        # With those that were loaded only as context.
        self.all_workloads = [
            AdmittedWorkload(workload, manifest, source, unit, self.matcher.scope(unit, source, workload), settings)
            for unit, source, manifest in self.manifests()
            for workload in manifest.workloads
        ]
        if settings.nodes:
            from reslint.model.daemon_sets import attach_daemon_sets

            attach_daemon_sets(self.all_workloads)
        # The pods in the usage files that belong to no workload.
        self.unmatched: list[str] = []
        if settings.usage:
            from reslint.usage.matching import attach_usage

            self.unmatched = attach_usage(settings.usage, self.all_workloads)

    def manifests(self) -> Iterator[tuple[Unit, Source, Manifest]]:
        return ((unit, source, manifest) for unit in self.units for source, manifest in unit.manifests())

    def is_named(self, source: Source, meta: Meta) -> bool:
        return any(map(self.repository.is_named, source.inputs_of(meta)))

    @cached_property
    def workloads(self) -> list[AdmittedWorkload]:
        """Those that the named files hold or bear on."""
        return [admitted for admitted in self.all_workloads if any(map(self.repository.is_named, admitted.inputs()))]

    @cached_property
    def deployed_namespaces(self) -> list[DeployedNamespace]:
        """The namespaces that the named workloads are in, whole."""
        return deployed_namespaces(self.all_workloads, self.workloads)

    @cached_property
    def variants(self) -> dict[str, list[Source]]:
        """For each chart, its renders with values other than its own."""
        found = defaultdict(list)
        for source in {source: None for unit in self.units for source in unit.sources}:
            if source.render and source.render.is_variant:
                found[source.render.family].append(source)
        return found

    @cached_property
    def charts_with_chosen_values(self) -> set[str]:
        """The charts that --values or --set took the place of every other render for."""
        is_chosen = bool(self.settings.values or self.settings.set)
        return {render.family for render in self.renders.values() if is_chosen and render.unnamed_namespace}

    @cached_property
    def unjudged(self) -> frozenset[str]:
        """Files that could not be read in full, or that go into a render that failed or was not made."""
        unread = (
            path
            for _, source, manifest in self.manifests()
            if manifest.is_unread
            for path in source.inputs_of(manifest.meta)
        )
        charts = self.charts_with_chosen_values
        return frozenset((*unread, *(p for chart in charts for p in self.repository.files if is_within(p, chart))))

    def unchecked(self) -> list[tuple[Span, str]]:
        """What was named and could not be read or rendered, and why."""
        found = {
            (self.locate([flaw.span], exact=False)[flaw.span], flaw.problem): None
            for _, source, manifest in self.manifests()
            for flaw in manifest.omissions
            if self.is_named(source, manifest.meta)
        }
        return list(found)

    def without_pods(self) -> list[Meta]:
        """Named objects that set resources for pods which an operator or a chart from elsewhere makes."""
        rendered = {render.entry for render in self.renders.values()}
        found = {
            (manifest.meta.kind, manifest.meta.name): manifest.meta
            for _, source, manifest in self.manifests()
            if manifest.meta.name and not (manifest.workloads or manifest.partial or source.is_input)
            if any(block.resources and block.reader != "guess" for block in manifest.blocks)
            if self.is_named(source, manifest.meta) and source.file_of(manifest.meta) not in rendered
        }
        return list(found.values())

    def locate(self, spans: Iterable[Span | None], *, exact: bool = True) -> dict[Span, Span]:
        """Where each span lies in a real file. Ask for all at once: `exact` may cost each render a second run."""
        wanted = list(filter(None, spans))
        traced = self.trace(wanted, lambda render, own: render.tracer.trace(own, {}, exact))
        return {span: traced[span].span if span in traced else span for span in wanted}

    def locate_absent(self, spans: Iterable[Span]) -> dict[Span, Span]:
        """From the names of containers to where resources that they lack would be written."""
        wanted = list(spans)
        traced = self.trace(wanted, lambda render, own: render.tracer.trace_absent(own))
        return {span: traced[span].span if span in traced else span for span in wanted}

    def trace(
        self, spans: Iterable[Span], how: Callable[[Render, list[Span]], dict[Span, Traced]]
    ) -> dict[Span, Traced]:
        by_render: dict[Render, set[Span]] = defaultdict(set)
        for span in filter(is_rendered, spans):
            by_render[self.renders[span.path]].add(span)
        if not by_render:
            return {}
        from concurrent.futures import ThreadPoolExecutor

        from reslint.render.process import stopping_children

        def attempt(render: Render) -> dict[Span, Traced]:
            own = sorted(by_render[render])
            try:
                return how(render, own)
            except Exception:  # A finding at a rough place is better than none.
                return dict.fromkeys(own, Traced(Span(render.entry).roughly()))

        with ThreadPoolExecutor(self.settings.workers or usable_cores()) as pool, stopping_children():
            return {span: traced for found in pool.map(attempt, by_render) for span, traced in found.items()}
