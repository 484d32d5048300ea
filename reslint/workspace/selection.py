"""Which files the user named, and which the config excludes."""

from collections.abc import Iterable

from reslint.settings import Settings
from reslint.system_paths import relative_path
from reslint.workspace import patterns
from reslint.workspace.filesystem import FileSystem
from reslint.workspace.paths import STDIN, is_within


class PathSelection:
    def __init__(self, file_system: FileSystem, named: Iterable[str], settings: Settings) -> None:
        """A link to a file keeps its own name among `named`, so that where it leads is judged like any other link."""
        paths = set(named)
        self.folders = sorted(path for path in paths if file_system.type_of(path) == "folder")
        self.files = frozenset(paths.difference(self.folders))
        self._absolute = file_system.absolute
        self._exclude = settings.exclude
        self._patterns_start_at = settings.config_folder or file_system.root

    def is_named(self, path: str) -> bool:
        if path == STDIN or path in self.files:
            return True
        return any(is_within(path, folder) for folder in self.folders)

    def matches(self, config_patterns: tuple[str, ...], path: str, *, is_folder: bool = False) -> bool:
        """Whether one of the config's patterns matches. They start at the config's folder."""
        if not config_patterns:
            return False
        relative = relative_path(self._absolute(path), self._patterns_start_at)
        if not is_within(relative, "."):
            return False
        return patterns.matches(config_patterns, relative + "/" if is_folder else relative)

    def is_excluded(self, path: str, *, is_folder: bool = False) -> bool:
        return self.matches(self._exclude, path, is_folder=is_folder)

    def without_excluded(self, paths: Iterable[str]) -> Iterable[str]:
        return (path for path in paths if not self.is_excluded(path)) if self._exclude else paths
