"""Rendering one chart with one set of values."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from reslint.kube.objects import Meta
from reslint.manifest.cursors import Cursor, RenderedText
from reslint.manifest.records import Mode
from reslint.render.errors import BY_HAND, RenderError
from reslint.render.helm.capabilities import Capabilities, insisted_apis
from reslint.render.helm.chart import ChartShelf, is_any_variant
from reslint.render.helm.dependencies import Supplied, helm_environment, supplied_dependencies, with_supplied
from reslint.render.helm.failures import explain_failure, failed_template, lacking, missing_dependencies, staged_layer
from reslint.render.helm.layers import Layer, file_layer, files_of, merged, values_in_strings
from reslint.render.helm.secret_values import insisted_values, with_unknown_values
from reslint.render.helm.switched_off import stand_ins, used_stand_ins
from reslint.render.helm.trace import HelmTracer
from reslint.render.process import ChildError
from reslint.render.renderer import Renderer, Workbench
from reslint.render.spec import UNNAMED_NAMESPACE, UNNAMED_RELEASE
from reslint.render.tools import Job, Tool, ToolFailed, find_helm, run_job
from reslint.span import RenderedPath, Span

_RELEASE_NAME = re.compile(r"[a-z0-9]([-a-z0-9.]{0,51}[a-z0-9])?")
_MOST_UNKNOWN_VALUES = 30
_TEST_HOOK = re.compile(r"""helm\.sh/hook["']?:\s*["']?test""")


class HelmRecipe(NamedTuple):
    # The chart's folder.
    chart: str
    # The weakest first.
    layers: tuple[Layer, ...] = ()
    # Each is a `--set`.
    set: tuple[str, ...] = ()
    release_name: str = UNNAMED_RELEASE
    namespace: str | None = None
    # Why it cannot be rendered, if that is known beforehand.
    obstacle: RenderError | None = None
    # Files that take the place of the chart's values.yaml, as Flux's `valuesFiles` do.
    defaults: tuple[str, ...] = ()
    # Some of its values come from secrets that are not here.
    lacks_secrets: bool = False
    capabilities: Capabilities = Capabilities()

    def prepare(self, bench: Workbench, path: RenderedPath) -> "HelmRenderer":
        return HelmRenderer(self, bench, path)


class HelmRenderer(Renderer):
    def __init__(self, recipe: HelmRecipe, bench: Workbench, path: RenderedPath) -> None:
        super().__init__(bench, path)
        self.recipe = recipe
        self.chart = bench.shared(ChartShelf).at(recipe.chart)
        # Helm names them one at a time, so a later run starts with those that the first has found.
        self._unknown_values: list[str] = []
        self._insisted_apis: list[str] = []

    @cached_property
    def inputs(self) -> Collection[str]:
        files = (*files_of(self.recipe.layers), *self.recipe.defaults)
        return dict.fromkeys((*files, self.chart.manifest, *self.chart.inputs))

    @property
    def applied_files(self) -> Collection[str]:
        return (self.chart.manifest, *self._values_files)

    @property
    def _values_files(self) -> list[str]:
        return [*self.recipe.defaults, *(layer.file for layer in self.recipe.layers if layer.is_values_file)]

    @cached_property
    def _supplied(self) -> list[Supplied]:
        return supplied_dependencies(self.chart, self.bench)

    @property
    def assumes(self) -> Iterable[str]:
        return (assumption for dependency in self._supplied for assumption in dependency.found.assumes)

    @cached_property
    def _shared_inputs(self) -> list[str]:
        """All but the templates, each of which affects only the objects that it makes."""
        return [path for path in self.inputs if "templates/" not in path or "define " in self.bench.text(path)]

    def inputs_of(self, meta: Meta) -> Iterable[str]:
        yield self.file_of(meta)
        yield from self._shared_inputs

    def file_of(self, meta: Meta) -> str:
        return self.chart.template(meta.source) or self.chart.manifest

    def written_files(self, *, failed: bool) -> Iterable[tuple[str, Mode]]:
        for path in self.inputs if failed else ():
            if "templates/" in path:
                yield path, "template"
            elif path.endswith("values.yaml") or path in self._values_files:
                yield path, "values"

    def written_values(self) -> Iterable[Cursor]:
        return values_in_strings(self.recipe.layers, self.bench.text)

    def tracer(self) -> HelmTracer:
        rendered = RenderedText(self.bench.text(self.path), self.path)
        return HelmTracer(self.chart, self.recipe.layers, rendered, self.bench.text, self.rerun, self.recipe.defaults)

    def rerun(self, edited: Mapping[str, str], overlay: bytes | None = None) -> str:
        """`overlay` is a values file that beats all others."""
        if self.recipe.obstacle:
            raise self.recipe.obstacle
        helm = find_helm()
        if helm is None:
            cause = "this chart was not rendered: helm is not on PATH"
            raise RenderError(Span(self.chart.manifest), cause, "install Helm 3.16 or later", "missing-tool")
        try:
            return self._run_without_secrets(self._job(helm, edited, overlay))
        except ToolFailed as error:
            if new := [api for api in insisted_apis(str(error), self.chart) if api not in self._insisted_apis]:
                self._insisted_apis += new
                return self.rerun(edited, overlay)
            raise explain_failure(str(error), self.chart, self.recipe.layers) from None
        except ChildError as error:
            cause = f"this chart was not rendered: {error}"
            raise RenderError(Span(self.chart.manifest), cause, error.remedy or BY_HAND) from None

    def _run_without_secrets(self, job: Job) -> str:
        while True:
            try:
                return self._run_without_unused_dependencies(with_unknown_values(job, self._unknown_values))
            except ToolFailed as error:
                insisted = insisted_values(str(error), self.chart) if self.recipe.lacks_secrets else []
                new = [path for path in insisted if path not in self._unknown_values]
                if not new or len(self._unknown_values) > _MOST_UNKNOWN_VALUES:
                    raise
                self._unknown_values += new

    def _run_without_unused_dependencies(self, job: Job) -> str:
        try:
            return self._run_without_failing_tests(job)
        except ToolFailed as error:
            missing = missing_dependencies(str(error))
            files = {f"chart/{name}": data for name, data in stand_ins(self.chart, missing).items()}
            if not files:
                raise
        try:
            output = self._run_without_failing_tests(job._replace(files={**job.files, **files}))
        except ToolFailed:
            # The templates may need what the real dependency defines.
            raise lacking(missing, self.chart) from None
        if used := used_stand_ins(output):
            raise lacking(used, self.chart, missing)
        return output

    def _run_without_failing_tests(self, job: Job) -> str:
        """Helm renders a chart's tests even when it is told to skip them, and stops if one of them fails."""
        while True:
            try:
                return run_job(job, cached=self.bench.settings.cache)
            except ToolFailed as error:
                template, _ = failed_template(str(error), self.chart) or ("", 0)
                staged = {f"chart/{name}" for name, path in self.chart.files.items() if path == template}
                if staged.isdisjoint(job.files) or not self._is_test(template):
                    raise
                job = job._replace(files={name: data for name, data in job.files.items() if name not in staged})

    def _is_test(self, template: str) -> bool:
        text = self.bench.text(template)
        holds_only_tests = len(_TEST_HOOK.findall(text)) >= max(len(re.findall(r"^kind:", text, re.M)), 1)
        return "templates/tests/" in template or holds_only_tests

    def _job(self, helm: Tool, edited: Mapping[str, str], overlay: bytes | None) -> Job:
        recipe, settings, read = self.recipe, self.bench.settings, self.bench.reader(edited)
        values = {}
        # Validation against a schema fetches the URLs that the schema names.
        flags = ["--skip-tests", "--skip-schema-validation", f"--namespace={recipe.namespace or UNNAMED_NAMESPACE}"]
        stated = recipe.capabilities
        flags += stated._replace(api_versions=(*stated.api_versions, *self._insisted_apis)).flags(settings.version)
        for number, layer in enumerate(recipe.layers):
            if layer.is_flags:
                flags += layer.as_flags(read)
            else:
                values[staged_layer(number)] = layer.as_file(read)
        if overlay:
            values["values/overlay.yaml"] = overlay
        flags += (f"--set={assignment}" for assignment in recipe.set)
        name = recipe.release_name if _RELEASE_NAME.fullmatch(recipe.release_name) else UNNAMED_RELEASE

        def words(folder: str) -> list[str]:
            files = (f"--values={os.path.join(folder, path)}" for path in values)
            return ["template", *flags, *files, name, os.path.join(folder, "chart")]

        contents = with_supplied(self._contents(edited, values.values()), self._supplied)
        if recipe.defaults:
            contents["values.yaml"] = merged(map(file_layer, recipe.defaults), read)
        return Job(helm, words, values | {f"chart/{name}": data for name, data in contents.items()}, helm_environment)

    def _contents(self, edited: Mapping[str, str], values: Iterable[bytes]) -> dict[str, bytes]:
        chart = self.chart
        # A template can read any file of its chart. Where none does, the other variants are left out, so that a
        # change to one of them does not outdate the cached renders of all.
        needs_all = chart.reads_files or any(b".Files" in data for data in values)
        return {
            name: edited[chart.files[name]].encode() if chart.files[name] in edited else data
            for name, data in chart.contents.items()
            if needs_all or not is_any_variant(name)
        }
