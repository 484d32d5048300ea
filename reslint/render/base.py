"""What every renderer offers."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, Protocol

from reslint.kube.objects import Meta
from reslint.manifest.records import Mode
from reslint.span import Span

# How the cause ends when a renderer is missing. However many renders that stops, it is one finding.
NOT_ON_PATH = "is not on PATH"
BY_HAND = "render it yourself, and pipe the result to `reslint check -`"


def is_rendered(span: Span) -> bool:
    """Whether the span lies in rendered text, and has yet to be traced."""
    return span.path.startswith("\0")


class RenderError(Exception):
    def __init__(self, span: Span, cause: str, remedy: str = "") -> None:
        super().__init__(span, cause, remedy)
        self.span = span
        self.cause = cause
        self.remedy = remedy


class Traced(NamedTuple):
    span: Span
    # Higher for a file that overrides others: a values file over the chart's own, a patch over its base.
    strength: int = 0


class Tracer(Protocol):
    def trace(self, spans: Collection[Span], words: Mapping[Span, str], exact: bool) -> dict[Span, Traced]:
        """From places in the rendered text to the files. Without `exact`, nothing is rendered again.

        `words` says which part of a long string matters.
        """

    def trace_absent(self, spans: Collection[Span]) -> dict[Span, Traced]:
        """From the names of rendered containers to where their resources would be written."""


class Render(ABC):
    """A chart with one set of values, or a Kustomize root."""

    name: str
    # The file that stands for the render: its kustomization, its last values file, or Chart.yaml.
    entry: str
    # Renders of one family are alternatives of one another.
    family: str
    # The namespace of objects that name none, and the made-up one that stands for "none".
    namespace: str | None = None
    unnamed_namespace: str | None = None
    # Like a base: what it lacks matters only if a variant of the same family lacks it too.
    is_default: bool = False
    is_variant: bool = False
    # The environment of the config that asks for exactly this render.
    environment: str | None = None
    # An environment whose paths hold `entry` takes the render. Not so a chart's many values files.
    joins_by_path: bool = True
    # Values that it takes from elsewhere, and that could change any finding on what is missing.
    assumes: tuple[str, ...] = ()

    @property
    def path(self) -> str:
        """What spans in the rendered text carry until they are traced. No file has such a name."""
        return f"\0{self.name}"

    @property
    @abstractmethod
    def inputs(self) -> Collection[str]:
        """Every file that the result depends on."""

    @abstractmethod
    def run(self) -> str:
        """The rendered text. Raises `RenderError`."""

    @abstractmethod
    def rerun(self, edited: Mapping[str, str]) -> str:
        """The rendered text, with new text for some files. Raises `RenderError`, `ToolFailed` or `ChildError`."""

    @abstractmethod
    def inputs_of(self, meta: Meta) -> Iterable[str]:
        """The files that one rendered object depends on."""

    @abstractmethod
    def file_of(self, meta: Meta) -> str:
        """The template or the resource file that an object comes from."""

    @abstractmethod
    def written_files(self, *, failed: bool) -> Iterable[tuple[str, Mode]]:
        """The files whose values are to be checked as they are written."""

    @property
    @abstractmethod
    def tracer(self) -> Tracer:
        """For the text of the last `run`."""
