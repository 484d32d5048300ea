"""A chart's folder: its files, its dependencies and its values files."""

import re
from collections.abc import Iterator
from fnmatch import fnmatch
from functools import cached_property
from itertools import count, islice
from typing import NamedTuple

from reslint.manifest.cursors import root_cursors
from reslint.manifest.nodes import EMPTY, Mapping
from reslint.render.errors import RenderError
from reslint.settings import Settings
from reslint.span import Span
from reslint.system_paths import is_absolute
from reslint.workspace.filesystem import Unreadable
from reslint.workspace.paths import folder_of, is_within, join
from reslint.workspace.patterns import is_valid, matches
from reslint.workspace.repository import Repository

_OWN_FOLDERS = ("templates/", "charts/", "crds/", "ci/", "files/")
_OWN_FILES = ("Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock", ".helmignore")
_VARIANT = re.compile(r"values[-.](?!schema\.)[^/]+\.ya?ml")
_CI_VARIANT = re.compile(r"ci/[^/]*-values\.ya?ml")
_OTHER_VALUES = re.compile(r"(?:values(?!\.schema\.)|ci/)[^/]+\.ya?ml")
_FILE_READ = re.compile(r'\.Files\.(?:Get|GetBytes|Lines|Glob)\s+\(?"([^"]+)"')
_DEEPEST = 40
# Two links at each level double the ways through a chart, and so do two aliases or local dependencies.
_MOST_LINKED_FOLDERS = 200
_MOST_SUBCHARTS = 500


def is_own(name: str) -> bool:
    """Whether a file of this name within a chart is the chart's, and no manifest by itself."""
    return name.startswith(_OWN_FOLDERS) or name in _OWN_FILES or (name.startswith("values") and "/" not in name)


def is_variant(name: str) -> bool:
    return _VARIANT.fullmatch(name) is not None


def is_any_variant(name: str) -> bool:
    """With the values for the chart's own tests."""
    return is_variant(name) or _CI_VARIANT.fullmatch(name) is not None


def is_other_values(name: str) -> bool:
    """Any values file but the chart's own, whether or not its name makes it a variant."""
    return _OTHER_VALUES.fullmatch(name) is not None


class Dependency(NamedTuple):
    name: str
    alias: str
    span: Span
    # The folder that a `file://` repository names.
    local: str | None = None


class _Listing(NamedTuple):
    files: dict[str, str]
    # Why the chart cannot be copied for Helm.
    problems: list[str]


class Chart:
    def __init__(self, repository: Repository, folder: str, parent: "Chart | None" = None) -> None:
        self.repository = repository
        self.folder = folder
        self._lineage: tuple[str, ...] = (*parent._lineage, folder) if parent else (folder,)
        # A chart and its subcharts count together.
        self._subcharts_seen: Iterator[int] = parent._subcharts_seen if parent else count()
        self._links_seen: Iterator[int] = parent._links_seen if parent else count()
        self._is_one_too_many = next(self._subcharts_seen) > _MOST_SUBCHARTS
        self.manifest = self.path("Chart.yaml")

    def path(self, name: str) -> str:
        return join(self.folder, name)

    def _mapping(self, name: str) -> Mapping:
        roots = root_cursors(self.repository.text_or_empty(self.path(name)), self.path(name))
        return roots[0].node if roots and isinstance(roots[0].node, Mapping) else EMPTY

    @cached_property
    def metadata(self) -> Mapping:
        return self._mapping("Chart.yaml")

    @property
    def is_library(self) -> bool:
        return self.metadata.text("type") == "library"

    @cached_property
    def declared(self) -> list[Mapping]:
        listed = self.metadata.mappings("dependencies") or self._mapping("requirements.yaml").mappings("dependencies")
        return [item for item in listed if item.text("name")]

    @property
    def locked(self) -> list[Mapping]:
        return [
            item
            for name in ("Chart.lock", "requirements.lock")
            for item in self._mapping(name).mappings("dependencies")
        ]

    @cached_property
    def _in_charts_folder(self) -> list[str]:
        try:
            return list(self.repository.entries(self.path("charts")))
        except OSError:
            return []

    def has_archive(self, name: str) -> bool:
        return any(re.fullmatch(rf"{re.escape(name)}-v?[0-9].*\.tgz", file) for file in self._in_charts_folder)

    @cached_property
    def dependencies(self) -> list[Dependency]:
        found = []
        for item in self.declared:
            name, source = item.text("name"), item.text("repository")
            local = join(self.folder, source.removeprefix("file://")) if source.startswith("file://") else None
            is_usable = local and "\0" not in local and not is_absolute(local) and not self.repository.leaves(local)
            found.append(
                Dependency(name, item.text("alias") or name, item.span_of("name"), local if is_usable else None)
            )
        return found

    @cached_property
    def subcharts(self) -> dict[str, "Chart"]:
        """Those that are folders, by their path within the chart. A local dependency is put where Helm wants it."""
        if self._is_one_too_many:
            return {}
        folders = {
            f"charts/{name}": self.path(f"charts/{name}") for name in self._in_charts_folder if name[0] not in "._"
        }
        for dependency in self.dependencies:
            if dependency.local and not self.has_archive(dependency.name) and "/" not in dependency.name:
                folders.setdefault(f"charts/{dependency.name}", dependency.local)
        return {
            name: Chart(self.repository, self.repository.real(folder), self)
            for name, folder in folders.items()
            if self.repository.real(folder) not in self._lineage
            and not self.repository.leaves(folder)
            and self.repository.exists(join(folder, "Chart.yaml"))
        }

    def aliases(self, subchart: "Chart") -> list[str]:
        name = subchart.metadata.text("name")
        return [dependency.alias for dependency in self.dependencies if dependency.name == name] or [name]

    def family(self) -> Iterator[tuple["Chart", tuple[str, ...]]]:
        """This chart and all its subcharts, each with the keys that its values lie under."""
        return islice(self._family(()), _MOST_SUBCHARTS)

    def _family(self, prefix: tuple[str, ...]) -> Iterator[tuple["Chart", tuple[str, ...]]]:
        yield self, prefix
        for subchart in self.subcharts.values():
            for alias in self.aliases(subchart):
                yield from subchart._family((*prefix, alias))

    @cached_property
    def _ignored(self) -> tuple[str, ...]:
        lines = self.repository.text_or_empty(self.path(".helmignore")).splitlines()
        # Helm reads `!` in a way of its own, and it applies the file again itself.
        return () if any(line.startswith("!") for line in lines) else tuple(filter(is_valid, lines))

    @cached_property
    def _listing(self) -> _Listing:
        files: dict[str, str] = {}
        problems = [f"it has more than {_MOST_SUBCHARTS} subcharts"] if self._is_one_too_many else []
        pending = [""]
        for folder in pending:
            for entry, file_type in self.repository.entries(self.path(folder)).items():
                name = folder + entry
                path = self.path(name)
                is_folder = self.repository.is_folder(path)
                if entry == ".git" or name in self.subcharts:
                    continue
                if not is_own(name + "/" * is_folder) and matches(self._ignored, name + "/" * is_folder):
                    continue
                if file_type == "link" and (problem := self._problem_of_link(path, is_folder)):
                    problems.append(problem)
                elif not is_folder:
                    files[name] = path
                elif name.count("/") < _DEEPEST:
                    pending.append(name + "/")
        for place, subchart in self.subcharts.items():
            files |= {f"{place}/{name}": path for name, path in subchart.files.items()}
            problems += subchart._listing.problems
        return _Listing(dict(sorted(files.items())), problems)

    def _problem_of_link(self, path: str, is_folder: bool) -> str | None:
        if self.repository.leaves(path) or (is_folder and _is_loop(self.repository, path)):
            return f"{path} links to outside the repository, or in a loop"
        if is_folder and next(self._links_seen) >= _MOST_LINKED_FOLDERS:
            return f"its links lead into more than {_MOST_LINKED_FOLDERS} folders"
        return None

    @property
    def files(self) -> dict[str, str]:
        """From each name within the chart to the file in the repository."""
        try:
            return self._listing.files
        except OSError:
            return {}

    @cached_property
    def _texts_that_read_files(self) -> list[str]:
        paths = (path for name, path in self.files.items() if "templates/" in name or name.endswith("values.yaml"))
        return [text for text in map(self.repository.text_or_empty, paths) if ".Files" in text]

    @property
    def reads_files(self) -> bool:
        return bool(self._texts_that_read_files)

    @cached_property
    def inputs(self) -> list[str]:
        """The files that every render of it depends on: its own, and those that its templates read by name."""
        read = {pattern for text in self._texts_that_read_files for pattern in _FILE_READ.findall(text)}
        return [
            path
            for name, path in self.files.items()
            if (is_own(name) and not is_other_values(name) and not name.startswith("ci/"))
            or any(fnmatch(name, pattern) for pattern in read)
        ]

    @cached_property
    def contents(self) -> dict[str, bytes]:
        """Raises `RenderError`."""
        try:
            files, problems = self._listing
        except OSError as error:
            raise RenderError(Span(self.manifest), f"this chart cannot be read: {error.strerror}") from None
        if problems:
            cause = f"this chart was not rendered: {problems[0]}"
            raise RenderError(Span(self.manifest), cause, "replace the link by a copy")
        contents = {}
        for name, path in files.items():
            try:
                contents[name] = self.repository.read_bytes(path)
            except Unreadable as error:
                # A variant that cannot be read stops its own render, and no other.
                if not is_any_variant(name):
                    raise RenderError(Span(path), f"its chart was not rendered: {error.cause}", error.remedy) from None
        return contents

    def template(self, source: str | None) -> str | None:
        """The file that a `# Source:` comment names. A packaged subchart has none."""
        chart, name = self, (source or "").partition("/")[2]
        while name.startswith("charts/"):
            alias, _, name = name.removeprefix("charts/").partition("/")
            subchart = next((one for one in chart.subcharts.values() if alias in chart.aliases(one)), None)
            if subchart is None:
                return None
            chart = subchart
        return chart.files.get(name)


class ChartShelf:
    """Reads each chart once, however many releases it has."""

    def __init__(self, repository: Repository, _settings: Settings) -> None:
        self._repository = repository
        self._charts: dict[str, Chart] = {}

    def at(self, folder: str) -> Chart:
        if folder not in self._charts:
            self._charts[folder] = Chart(self._repository, folder)
        return self._charts[folder]


def _is_loop(repository: Repository, link: str) -> bool:
    """Whether a link leads to a folder that the way to it has passed through."""
    target, folder = repository.real(link), folder_of(link)
    while not is_within(repository.real(folder), target) and folder != ".":
        folder = folder_of(folder)
    return is_within(repository.real(folder), target)
