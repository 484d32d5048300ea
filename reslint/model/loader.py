"""Reading files and running renders, each once, and putting them together into units."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from reslint.manifest.read import ManifestReader
from reslint.manifest.records import Manifest, Mode, unreadable
from reslint.model.files import read_files
from reslint.model.units import DeclaredEnvironment, Loaded, Source, Unit
from reslint.render.base import Render, RenderError
from reslint.render.layout import Layout
from reslint.settings import EnvironmentConfig, Settings
from reslint.span import Span
from reslint.workspace.repository import STDIN, Repository, folder_of, is_within
from reslint.workspace.workers import usable_cores

# Runs through the counts of finished renders, given their total, and may show them.
Progress = Callable[[Iterator[int], int], None]
_TICK = 0.2  # seconds


class Loader:
    def __init__(self, repository: Repository, settings: Settings, progress: Progress | None = None) -> None:
        self.repository = repository
        self.settings = settings
        self.layout = Layout(repository, settings)
        self._progress: Progress = progress or _unseen
        self._reader = ManifestReader(settings.workload_kinds)
        self._wanted: set[str] = set()
        self._files: dict[str, Source] = {}
        self._renders: dict[Render, Source] = {}
        self._written: dict[str, Source] = {}
        self._literal: dict[str, Source] = {}
        self._open_environments: set[str] = set()
        self.context = list(self._read([(path, "plain") for path in self._context_paths()]).values())
        self._wanted.update(source.path for source in self.context)

    def _context_paths(self) -> list[str]:
        paths = []
        for absolute in self.settings.context:
            paths += self.repository.manifests_at(absolute)
        return paths

    def _read(self, files: Sequence[tuple[str, Mode]]) -> dict[str, Source]:
        read = read_files(self.repository, self._reader, files, self.settings.workers)
        return {path: Source(path, manifests) for (path, _), manifests in zip(files, read, strict=True)}

    def is_loaded(self, path: str) -> bool:
        return path in self._wanted

    def load(self, paths: Iterable[str]) -> None:
        """These files, the renders that depend on them, and the rest of any environment that they are in."""
        files: list[tuple[str, Mode]] = []
        renders: dict[Render, None] = {}
        pending = list(paths)
        for path in pending:
            if path in self._wanted:
                continue
            self._wanted.add(path)
            found = [] if path == STDIN else self.layout.renders_of(path)
            renders.update(dict.fromkeys(render for render in found if render not in self._renders))
            if mode := "plain" if path == STDIN else self.layout.mode_of(path):
                files.append((path, mode))
            for environment in self.settings.environments:
                is_member = self._holds(environment, path) or any(self._holds(environment, r) for r in found)
                if is_member and environment.name not in self._open_environments:
                    self._open_environments.add(environment.name)
                    pending += self._members(environment)
        self._files |= self._read(files)
        self._render(list(renders))
        self.load_literal(path for path in pending if path != STDIN)

    def load_literal(self, paths: Iterable[str]) -> None:
        """The policies that stand as they are in files of a kustomization. Nothing is built for them."""
        paths = [path for path in paths if path not in self._literal and self.layout.holds_literal_objects(path)]
        for path, source in self._read([(path, "context") for path in paths]).items():
            source.manifests = [manifest for manifest in source.manifests if manifest.supporting]
            self._literal[path] = source

    def _render(self, renders: list[Render]) -> None:
        if not renders:
            return
        from concurrent.futures import ThreadPoolExecutor, wait

        from reslint.render.process import stopping_children

        with ThreadPoolExecutor(self.settings.workers or usable_cores()) as pool, stopping_children():
            futures = [pool.submit(_attempt, render) for render in renders]

            def counts() -> Iterator[int]:
                for done, (render, future) in enumerate(zip(renders, futures, strict=True)):
                    while wait([future], _TICK).not_done:
                        yield done
                    self._renders[render] = self._source(render, future.result())
                    yield done + 1

            try:
                self._progress(counts(), len(renders))
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
        written = dict(pair for render in renders for pair in render.written_files(failed=self._renders[render].failed))
        self._written |= self._read([pair for pair in written.items() if pair[0] not in self._written])

    def _source(self, render: Render, result: str | RenderError) -> Source:
        if isinstance(result, RenderError):
            source = Source(
                render.path,
                [
                    unreadable(
                        result.span,
                        result.cause,
                        result.remedy,
                        "fault" if result.remedy == "please report this" else "input",
                    )
                ],
                render,
            )
            source.failed = True
            return source
        return Source(render.path, self._reader.read(result, render.path, "rendered"), render)

    def _holds(self, environment: EnvironmentConfig, member: str | Render) -> bool:
        if isinstance(member, str):
            return self.repository.matches(environment.paths, member)
        if member.environment:
            return member.environment == environment.name
        if self.repository.absolute(folder_of(member.entry)) in environment.overlays:
            return True
        return member.joins_by_path and self.repository.matches(environment.paths, member.entry)

    def _members(self, environment: EnvironmentConfig) -> list[str]:
        repository = self.repository
        folders = {
            repository.relative(path) for path in (*environment.overlays, *(r.chart for r in environment.charts))
        }
        return [path for path in repository.manifests if folder_of(path) in folders or self._holds(environment, path)]

    def manifests(self) -> Iterator[tuple[Source, Manifest]]:
        for sources in (self._files, self._renders, self._literal):
            yield from ((source, manifest) for source in sources.values() for manifest in source.manifests)

    def result(self) -> Loaded:
        namespace = self.settings.namespace
        members: dict[str, list[Source]] = defaultdict(list)
        folders: dict[str, list[Source]] = defaultdict(list)
        units = []
        for source in sorted((*self._files.values(), *self._renders.values()), key=lambda source: source.path):
            homes = [e.name for e in self.settings.environments if self._holds(e, source.render or source.path)]
            for home in homes:
                members[home].append(source)
            if not homes and source.render:
                units.append(Unit(source.render.name, [source], namespace))
            elif not homes:
                folders["-" if source.path == STDIN else folder_of(source.path)].append(source)
        for path, source in sorted(self._written.items()):
            if path not in self._files:
                source.is_input = True
                folders[folder_of(path)].append(source)
        for path, why in self.repository.gaps.items():
            if any(is_within(path, folder) for folder in self.repository.named_folders):
                flaw = unreadable(Span(path), why.cause, why.remedy)
                folders[path].append(Source(path, [flaw]))
        units += (Unit(name, sources, namespace) for name, sources in folders.items())
        units += (
            Unit(e.name, members[e.name], e.namespace or namespace, DeclaredEnvironment(e.name))
            for e in self.settings.environments
            if e.name in members
        )
        literal = [source for _, source in sorted(self._literal.items())]
        return Loaded(sorted(units, key=lambda unit: unit.name), literal, self.context)


def _unseen(counts: Iterator[int], _total: int) -> None:
    for _ in counts:
        pass


def _attempt(render: Render) -> str | RenderError:
    try:
        return render.run()
    except RenderError as error:
        return error
    except Exception as error:  # One render must not cost the others their check.
        cause = f"reslint failed on this render ({type(error).__name__}: {error})"
        return RenderError(Span(render.entry), cause, "please report this")
