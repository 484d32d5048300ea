"""Read-only files from elsewhere, which get paths in the repository so that renderers read them like any other.

`<fetched>/…` is the store, `<mirror 1>/…` is a mirror outside the repository, and `app.tgz!/…` is within an archive.
"""

import os
import re
from collections.abc import Hashable, Sequence

from reslint.settings import Mirror
from reslint.workspace.filesystem import Disk, FileSystem, FileType, Unreadable
from reslint.workspace.folders import store_folder
from reslint.workspace.overlay import ReplacedRoot, file_holding
from reslint.workspace.paths import is_within, join

FETCHED = "<fetched>"
ARCHIVE_ENDINGS = (".tgz", ".tar.gz")
_MOUNT_POINT = re.compile(r"(?:.*\.(?:tgz|tar\.gz)!|<fetched>|<mirror (?P<mirror>[0-9]{1,6})>)(?=/|\Z)", re.S)


def is_mounted(path: str) -> bool:
    return _mount_point(path) is not None


def inside_archive(path: str) -> str:
    """The folder that stands for the top folder of an archive."""
    return path + "!"


def mirror_folder(number: int) -> str:
    return f"<mirror {number}>"


def folder_of_mirror(mirror: Mirror) -> str:
    """What `mirror_folder` stands for: the mirror itself, or the folder that holds its archive."""
    return os.path.dirname(mirror.target) if mirror.target.endswith(ARCHIVE_ENDINGS) else mirror.target


def _mount_point(path: str) -> re.Match[str] | None:
    return _MOUNT_POINT.match(path) if path[:1] == "<" or "!" in path else None


class WithMounts(FileSystem):
    def __init__(self, below: FileSystem, mirrors: Sequence[Mirror]) -> None:
        super().__init__(below.root, below.listing)
        self.below = below
        self._mirrors = mirrors
        self._mounted: dict[str, FileSystem] = {}

    def _route(self, path: str) -> tuple[FileSystem, str]:
        """The file system that holds a path, and the path within it."""
        point = _mount_point(path)
        if point is None:
            return self.below, path
        if point[0] not in self._mounted:
            self._mounted[point[0]] = self._mount(point)
        return self._mounted[point[0]], path[point.end() + 1 :] or "."

    def _mount(self, point: re.Match[str]) -> FileSystem:
        if point[0] == FETCHED:
            return Disk(os.path.realpath(store_folder()))
        files: dict[str, bytes] = {}
        if point["mirror"]:
            for number, mirror in enumerate(self._mirrors, 1):
                if number == int(point["mirror"]) and mirror.is_local:
                    return Disk(folder_of_mirror(mirror))
        elif is_within(archive := self.real(point[0].removesuffix("!")), "."):
            from reslint.workspace.archives import files_of_archive

            try:
                files = files_of_archive(self.read(archive))
            except Unreadable:
                files = {}  # Whoever names an archive asks `files_of_archive` for the reason.
        return ReplacedRoot(Disk(self.root), {name: file_holding(data) for name, data in files.items()}, None)

    def type_of(self, path: str) -> FileType | None:
        file_system, inner = self._route(path)
        return file_system.type_of(inner)

    def link_target(self, path: str) -> str:
        file_system, inner = self._route(path)
        return file_system.link_target(inner)

    def real(self, path: str) -> str:
        file_system, inner = self._route(path)
        real = file_system.real(inner)
        if (point := _mount_point(path)) is None:
            return real
        return join(point[0], real) if is_within(real, ".") else self.relative(file_system.absolute(real))

    def entries(self, folder: str) -> dict[str, FileType]:
        file_system, inner = self._route(folder)
        return file_system.entries(inner)

    def read(self, path: str) -> bytes:
        file_system, inner = self._route(path)
        return file_system.read(inner)

    def version(self, path: str) -> Hashable | None:
        file_system, inner = self._route(path)
        return file_system.version(inner)

    def lacking(self, words: Sequence[str], paths: Sequence[str]) -> set[str]:
        return self.below.lacking(words, paths)
