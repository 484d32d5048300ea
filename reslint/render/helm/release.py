"""Rendering one chart with one set of values."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from reslint.kube.objects import Meta
from reslint.manifest.parse import LimitError, ParseError, parse_file
from reslint.manifest.records import Mode
from reslint.render.base import BY_HAND, NOT_ON_PATH, Render, RenderError
from reslint.render.helm.chart import Chart, is_other_values, is_own
from reslint.render.helm.dependencies import downloaded, helm_environment
from reslint.render.helm.layers import Layer
from reslint.render.process import ChildError
from reslint.render.tools import Job, ToolFailed, find_tool, run_job, shortened
from reslint.settings import Settings
from reslint.span import Span
from reslint.workspace.repository import Repository, Unreadable

if TYPE_CHECKING:
    from reslint.render.helm.trace import Tracer

_MISSING = re.compile(r"missing in charts/ directory: (.+)")
_TEMPLATE_PLACE = re.compile(r"([^\s(\"]+/templates/[^\s:\"]+)(?::([0-9]+))?(?::([0-9]+))?")
_RELEASE_NAME = re.compile(r"[a-z0-9]([-a-z0-9.]{0,51}[a-z0-9])?")


class Release(Render):
    unnamed_namespace = "release-namespace"
    is_for_ci = False
    # Values files of the chart that no release is rendered with.
    unused: tuple[str, ...] = ()

    def __init__(
        self,
        chart: Chart,
        settings: Settings,
        layers: tuple[Layer, ...],
        flags: tuple[str, ...] = (),
        obstacle: RenderError | None = None,
    ) -> None:
        self.chart = chart
        self.layers = layers
        self.family = chart.folder
        self.namespace = settings.namespace
        self.release_name = "release-name"
        self.text = ""
        self._settings = settings
        self._flags = flags
        self._obstacle = obstacle

    @cached_property
    def inputs(self) -> Collection[str]:
        own = (
            p
            for name, p in self.chart.files.items()
            if is_own(name) and not (is_other_values(name) or name.startswith("ci/"))
        )
        return dict.fromkeys((self.entry, *(layer.file for layer in self.layers), self.chart.manifest, *own))

    @cached_property
    def _shared_inputs(self) -> list[str]:
        """All but the templates, each of which affects only the objects that it makes."""
        read = self.chart.repository.text_or_empty
        return [path for path in self.inputs if "templates/" not in path or "define " in read(path)]

    def inputs_of(self, meta: Meta) -> Iterable[str]:
        yield self.entry
        yield self.file_of(meta)
        yield from self._shared_inputs

    def file_of(self, meta: Meta) -> str:
        return self.chart.template(meta.source) or self.chart.manifest

    def written_files(self, *, failed: bool) -> Iterable[tuple[str, Mode]]:
        yield from ((path, "values") for path in self.unused)
        for path in self.inputs if failed else ():
            if "templates/" in path:
                yield path, "template"
            elif path.endswith("values.yaml") or Layer(path) in self.layers:
                yield path, "values"

    def run(self) -> str:
        if self._obstacle:
            raise self._obstacle
        try:
            self.text = self.rerun({})
        except ToolFailed as error:
            raise self._failure(str(error)) from None
        except ChildError as error:
            raise RenderError(Span(self.chart.manifest), f"this chart was not rendered: {error}", BY_HAND) from None
        # Values for a chart's own tests may lack what its defaults may lack, but they do have to render.
        self.is_default |= self.is_for_ci
        return self.text

    def rerun(self, edited: Mapping[str, str], overlay: bytes | None = None) -> str:
        """With new text for some files, and values over all others.

        Raises `RenderError`, `ToolFailed` or `ChildError`.
        """
        settings, chart = self._settings, self.chart
        helm = find_tool("helm", "version", "--short")
        if helm is None:
            cause = f"this chart was not rendered: helm {NOT_ON_PATH}"
            raise RenderError(Span(chart.manifest), cause, "install Helm 3.16 or later")
        contents = chart.contents | {
            n: edited[p].encode() for n, p in chart.files.items() if p in edited and n in chart.contents
        }
        if settings.allow_remote:
            contents |= downloaded(chart, helm)
        files = {f"chart/{name}": data for name, data in contents.items()}
        # Validation against a schema fetches the URLs that the schema names.
        words = [
            "template",
            "--skip-tests",
            "--skip-schema-validation",
            f"--namespace={self.namespace or self.unnamed_namespace}",
        ]
        if settings.kubernetes_version:
            words.append("--kube-version={}.{}.0".format(*settings.kubernetes_version))
        read = self._reader(edited)
        for number, layer in enumerate(self.layers):
            if layer.is_parameters:
                words += layer.as_flags(read)
            else:
                files[f"values/{number}.yaml"] = layer.as_file(read)
                words.append(f"--values=values/{number}.yaml")
        if overlay:
            files["values/overlay.yaml"] = overlay
            words.append("--values=values/overlay.yaml")
        name = self.release_name if _RELEASE_NAME.fullmatch(self.release_name) else "release-name"
        return run_job(
            Job(helm, (*words, *self._flags, name, "./chart"), files, helm_environment), cached=settings.cache
        )

    def _reader(self, edited: Mapping[str, str]) -> Callable[[str], str]:
        def read(path: str) -> str:
            try:
                return edited[path] if path in edited else self.chart.repository.read_text(path)
            except Unreadable as error:
                raise RenderError(Span(path), error.cause, error.remedy) from None

        return read

    def _failure(self, printed: str) -> RenderError:
        chart = self.chart
        if missing := _MISSING.search(printed):
            names = list(dict.fromkeys(missing[1].split(", ")))
            span = next((found.span for found in chart.dependencies if found.name in names), Span(chart.manifest))
            cause = f"this chart was not rendered: its charts/ folder lacks {shortened(', '.join(names))}"
            remedy = f"run `helm dependency build {chart.repository.shown(chart.folder)}`"
            if not any(
                item.text("repository").startswith("file:") for item in chart.declared if item.text("name") in names
            ):
                remedy += ", or pass --allow-remote"
            return RenderError(span, cause, remedy)
        if "unknown flag: --skip-schema-validation" in printed:
            cause = f"this chart was not rendered: Helm 3.16 or later {NOT_ON_PATH}"
            return RenderError(
                Span(chart.manifest), cause, "upgrade Helm: older ones may fetch URLs that a chart names"
            )
        cause = ("Error: " + printed).rpartition("Error: ")[2].partition("\nUse --debug")[0]
        # Not the values file: what stops every variant alike is one finding.
        span = Span(chart.path("values.yaml") if cause.startswith("cannot load values.yaml") else chart.manifest)
        for number, layer in enumerate(self.layers):
            if f"values/{number}.yaml" in cause:
                cause, span = cause.replace(f"values/{number}.yaml", layer.file), Span(layer.file)
        if span.path != chart.manifest and (error := _syntax_error(chart.repository, span.path)):
            cause = f"this chart does not render, since its values do not parse: {error.problem}"
            return RenderError(error.span, cause, "mend the YAML")
        if (place := _TEMPLATE_PLACE.search(cause)) and (template := chart.template(place[1])):
            line = min(int(place[2] or 1), len(chart.repository.lines(template)))
            span = Span(template, line, 1, line, 1)
        remedy = "give it the values that it needs: in a values-*.yaml beside Chart.yaml, or with --values or --set"
        if "requires kubeVersion" in cause:
            remedy = "give the cluster's version with --kubernetes-version"
        elif "failed parsing --set" in cause:
            remedy = "write each as KEY=VALUE"
        elif "execution error" not in cause and "nil pointer" not in cause:
            remedy = f"`helm template --debug {chart.repository.shown(chart.folder)}` shows more"
        return RenderError(span, f"this chart does not render: {shortened(cause)}", remedy)

    @cached_property
    def tracer(self) -> "Tracer":
        from reslint.render.helm.trace import Tracer

        return Tracer(self)


def _syntax_error(repository: Repository, path: str) -> ParseError | None:
    """Helm names the line where the broken block starts, and no column."""
    try:
        parse_file(repository.text_or_empty(path), path)
    except ParseError as error:
        return None if isinstance(error, LimitError) else error
    return None
