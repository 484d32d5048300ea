"""Which charts there are, and with which values each is rendered."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from reslint.render.base import Render
from reslint.render.helm.chart import Chart, is_ci_variant, is_other_values, is_own, is_variant
from reslint.render.helm.gitops import Request, find_requests
from reslint.render.helm.layers import Layer
from reslint.render.helm.release import Release
from reslint.settings import Settings
from reslint.workspace.repository import Repository, folder_of, is_within


class Releases:
    def __init__(self, repository: Repository, settings: Settings, manifests: list[str]) -> None:
        self._repository = repository
        self._settings = settings
        self._folders = {folder_of(path) for path in manifests}
        # A chart within another's `charts/` is rendered only as its subchart.
        self._charts = {
            folder: Chart(repository, folder) for folder in sorted(self._folders) if not self._owners(folder)
        }
        self._releases: dict[str, list[Release]] = {}

    def _owners(self, path: str) -> list[str]:
        """The charts that this file is a part of."""
        owners, folder = [], path
        while folder != "." and not folder.endswith(".."):
            folder = folder_of(folder)
            if folder in self._folders and is_own(path if folder == "." else path[len(folder) + 1 :]):
                owners.append(folder)
        return owners

    def owns(self, path: str) -> bool:
        return bool(self._owners(path))

    @cached_property
    def _requests(self) -> dict[str, list[Request]]:
        found = defaultdict(list)
        if not self._settings.values and not self._settings.set:
            among = [path for path in self._repository.manifests if not self.owns(path)]
            for request in find_requests(self._repository, self._charts, among):
                found[request.chart].append(request)
        return found

    @cached_property
    def _users(self) -> dict[str, set[str]]:
        """For a values file outside its chart, or a chart that is a local dependency: the charts that use it."""
        users, relative = defaultdict(set), self._repository.relative
        for folder, chart in self._charts.items():
            for path in self._settings.values:
                users[relative(path)].add(folder)
            for request in self._requests.get(folder, ()):
                for path in (request.file, *(layer.file for layer in request.layers)):
                    users[path].add(folder)
            for member, _ in chart.family():
                users[member.folder].add(folder)
        for release in (release for environment in self._settings.environments for release in environment.charts):
            for path in release.values:
                users[relative(path)].add(relative(release.chart))
        return users

    def renders_of(self, path: str) -> list[Render]:
        folders = {user for place in (path, *self._owners(path)) for user in self._users.get(place, ())}
        releases = (
            release for folder in sorted(folders & self._charts.keys()) for release in self._releases_of(folder)
        )
        found: list[Release] = [release for release in releases if path in release.inputs or path in release.unused]
        # What these lack is judged by what the variants supply.
        bases = {release.family for release in found if release.is_for_ci}
        variants = (release for folder in sorted(bases) for release in self._releases_of(folder) if release.is_variant)
        return list(dict.fromkeys((*found, *variants)))

    def _releases_of(self, folder: str) -> list[Release]:
        if folder not in self._releases:
            chart = self._charts[folder]
            releases = self._releases[folder] = [] if chart.is_library else list(self._plan(chart))
            if releases and not self._settings.values and not self._settings.set:
                used = {layer.file for release in releases for layer in release.layers}
                others = (path for name, path in chart.files.items() if is_other_values(name))
                releases[0].unused = tuple(path for path in others if path in self._listed and path not in used)
            names: set[str] = set()
            for number, release in enumerate(releases):
                release.name += f"#{number}" if release.name in names else ""
                names.add(release.name)
        return self._releases[folder]

    def _release(self, chart: Chart, files: Sequence[str], flags: Sequence[str] = ()) -> Release:
        inside = chart.folder + "/" if chart.folder != "." else ""
        names = [path.removeprefix(inside) if is_within(path, chart.folder) else path for path in files]
        label = ",".join((*names, *(["--set"] if flags else [])))
        release = Release(chart, self._settings, tuple(map(Layer, files)), tuple(f"--set={flag}" for flag in flags))
        release.name = f"{chart.folder}:{label}" if label else chart.folder
        release.entry = files[-1] if files else chart.manifest
        release.joins_by_path = not files
        return release

    def _plan(self, chart: Chart) -> Iterator[Release]:
        settings, relative = self._settings, self._repository.relative
        if settings.values or settings.set:
            yield self._release(chart, list(map(relative, settings.values)), settings.set)
            return
        taken = set()
        for environment in settings.environments:
            for wanted in (wanted for wanted in environment.charts if relative(wanted.chart) == chart.folder):
                release = self._release(chart, list(map(relative, wanted.values)), wanted.set)
                release.environment, release.is_variant = environment.name, True
                release.namespace = environment.namespace or settings.namespace
                # Two releases in one namespace cannot share a name, and their objects must not pass for alternatives.
                release.release_name = wanted.name or chart.metadata.text("name")
                taken.update([layer.file for layer in release.layers] or [chart.manifest])
                yield release
        for request in self._requests.get(chart.folder, ()):
            release = Release(chart, settings, request.layers, obstacle=request.obstacle)
            release.name, release.entry = f"{chart.folder}:{request.file}", request.file
            release.release_name, release.assumes = request.name, request.assumes
            release.namespace = request.namespace or settings.namespace
            release.is_default, release.is_variant = request.is_base, not request.is_base
            taken.update(layer.file for layer in request.layers)
            yield release
        if chart.manifest not in taken:
            release = self._release(chart, [])
            release.is_default = True
            yield release
        for name, path in chart.files.items():
            if (is_variant(name) or is_ci_variant(name)) and path not in taken and path in self._listed:
                release = self._release(chart, [path])
                release.is_variant, release.is_for_ci = is_variant(name), is_ci_variant(name)
                yield release

    @cached_property
    def _listed(self) -> set[str]:
        """Without what is ignored or excluded."""
        return set(self._repository.manifests)
