"""The files around the paths that the user named. Every path here is relative to `root`, with slashes."""

import os
import posixpath
import stat
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from reslint.manifest.encoding import decode
from reslint.manifest.limits import MAX_FILE_BYTES
from reslint.manifest.placeholders import is_template_name
from reslint.settings import Settings, UsageError
from reslint.workspace import git
from reslint.workspace.patterns import matches, walk_files

STDIN = "<stdin>"
KUSTOMIZATION_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_MARKER = b"reslint:"
_EXTENSIONS = (".yaml", ".yml", ".json")


class Unreadable(Exception):
    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy


def is_manifest_name(path: str) -> bool:
    return (
        path[-5:].lower().endswith(_EXTENSIONS) or path.rpartition("/")[2] == "Kustomization" or is_template_name(path)
    )


def folder_of(path: str) -> str:
    return path.rpartition("/")[0] or "."


def join(folder: str, *names: str) -> str:
    return posixpath.normpath(posixpath.join(folder, *names))


def is_within(path: str, folder: str) -> bool:
    if folder == ".":
        return not path.startswith("../") and path != ".."
    # Outside git, a folder above the working directory holds paths that do not start with its name.
    if folder.endswith(".."):
        return not (path + "/").startswith(folder + "/../")
    return path == folder or path.startswith(folder + "/")


def _is_below(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


class Repository:
    """A git repository, or else the named folders and the neighbours of the named files."""

    def __init__(
        self, paths: Sequence[str], settings: Settings, stdin: bytes | None = None, export: str | None = None
    ) -> None:
        """`export` is a folder that holds a commit's files, and stands for the repository."""
        self._settings = settings
        self._stdin = stdin
        named = [self._locate(path) for path in paths if path != "-"]
        folders = {path if os.path.isdir(path) else os.path.dirname(path) for path in named}
        cwd = os.getcwd()
        roots = {git.find_root(folder) for folder in folders or [cwd]}
        git_root = export or (roots.pop() if len(roots) == 1 else None)
        self._is_export = export is not None
        self.is_git = git_root is not None
        self.root = git_root or cwd
        self._bounds = [git_root] if git_root else [cwd, *folders]
        self.named_folders = sorted({self.relative(path) for path in named if path in folders})
        self.named_files = {self.relative(path) for path in named if path not in folders}
        self.unlisted: dict[str, str] = {}  # folders that could not be listed, and why
        self.marked: set[str] = set()  # files that were read, and may hold a suppression comment
        self.versions: dict[str, tuple[int, ...]] = {}
        self.lines = lru_cache(maxsize=16)(self._lines)
        self._folders = folders

    @staticmethod
    def _locate(path: str) -> str:
        if not os.path.lexists(path):
            raise UsageError(f"{path}: no such file or folder")
        if os.path.isdir(path):
            return os.path.realpath(path)
        # A link to a file keeps its own name, so that where it leads is judged like any other link.
        folder, name = os.path.split(path)
        return os.path.join(os.path.realpath(folder), name)

    @property
    def has_stdin(self) -> bool:
        return self._stdin is not None

    def relative(self, absolute: str) -> str:
        if absolute.startswith(self.root + os.sep):
            return absolute[len(self.root) + 1 :].replace(os.sep, "/")
        return os.path.relpath(absolute, self.root).replace(os.sep, "/")

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.root, path))

    def shown(self, path: str) -> str:
        """Relative to the working directory, for people."""
        return path if path == STDIN else os.path.relpath(self.absolute(path))

    def real(self, path: str) -> str:
        return path if path == STDIN else self.relative(os.path.realpath(self.absolute(path)))

    def leaves(self, path: str) -> bool:
        """Whether the path leads out of the repository. Outside git, only a link can."""
        written = self.absolute(path)
        real = os.path.realpath(written)
        return (self.is_git or real != written) and not any(_is_below(real, bound) for bound in self._bounds)

    def matches(self, patterns: tuple[str, ...], path: str) -> bool:
        """Whether one of the config's patterns matches."""
        if not patterns:
            return False
        relative = os.path.relpath(self.absolute(path), self._settings.config_folder or self.root)
        return not relative.startswith(".." + os.sep) and matches(patterns, relative)

    def is_excluded(self, path: str) -> bool:
        return self.matches(self._settings.exclude, path)

    def is_named(self, path: str) -> bool:
        if path == STDIN or path in self.named_files:
            return True
        return any(is_within(path, folder) for folder in self.named_folders)

    @cached_property
    def files(self) -> list[str]:
        """Every file that is not ignored or excluded, of any type. Tracked files may have been deleted."""
        found = set(self.named_files)
        if self.is_git:
            found.update(self._git_files if self._git_files is not None else self._walk(self.root))
            # What the user names is checked even if git ignores it.
            for folder in self.named_folders:
                if not any(is_within(path, folder) for path in found):
                    found.update(self._walk(self.absolute(folder)))
        else:
            for folder in self.named_folders:
                found.update(self._walk(self.absolute(folder)))
            for folder in self._folders:
                found.update(self._surroundings(folder))
        if self._settings.exclude:
            return sorted(path for path in found if not self.is_excluded(path))
        return sorted(found)

    @cached_property
    def manifests(self) -> list[str]:
        return [path for path in self.files if is_manifest_name(path) or path in self.named_files]

    @cached_property
    def named_manifests(self) -> list[str]:
        is_named = self.is_named if self.named_folders else self.named_files.__contains__
        return list(filter(is_named, self.manifests))

    def manifests_at(self, absolute: str) -> list[str]:
        """A file, or the manifests below a folder, whether or not they are ignored or excluded."""
        if os.path.isdir(absolute):
            return sorted(filter(is_manifest_name, self._walk(absolute)))
        return [self.relative(absolute)]

    @cached_property
    def _git_files(self) -> list[str] | None:
        try:
            return None if self._is_export else git.list_files(self.root)
        except git.GitError:
            return None

    def _walk(self, folder: str) -> Iterable[str]:
        def note(error: OSError) -> None:
            self.unlisted[self.relative(error.filename)] = error.strerror or ""

        return map(self.relative, walk_files(folder, note))

    def _surroundings(self, folder: str) -> Iterable[str]:
        """Outside git: a folder's own files, and the charts and kustomizations that it lies in."""
        if self.relative(folder) not in self.named_folders:
            try:
                yield from (self.relative(entry.path) for entry in os.scandir(folder) if not entry.is_dir())
            except OSError:
                return
        for _ in range(8):
            if os.path.isfile(os.path.join(folder, "Chart.yaml")):
                yield from self._walk(folder)
            paths = (os.path.join(folder, name) for name in KUSTOMIZATION_NAMES)
            yield from map(self.relative, filter(os.path.isfile, paths))
            folder = os.path.dirname(folder)

    def exists(self, path: str) -> bool:
        return path == STDIN or os.path.lexists(os.path.join(self.root, path))

    def read_bytes(self, path: str) -> bytes:
        """Raises `Unreadable`."""
        data = self._stdin or b"" if path == STDIN else self._read_file(path)
        if len(data) > MAX_FILE_BYTES:
            raise _too_large()
        if _MARKER in data or data[:1] in (b"\xff", b"\xfe"):
            self.marked.add(path)
        return data

    def _read_file(self, path: str) -> bytes:
        absolute = os.path.join(self.root, path)
        try:
            status = os.lstat(absolute)
            if stat.S_ISLNK(status.st_mode):
                if self.leaves(path):
                    raise Unreadable("this link leads out of the repository", "copy the file in, or exclude it")
                if not os.path.exists(absolute):
                    raise Unreadable("this link leads to no file", "mend the link, or remove it")
                status = os.stat(absolute)
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable("this is not a regular file", "pipe a stream to `reslint check -`")
            if status.st_size > MAX_FILE_BYTES:
                raise _too_large()
            self.versions.setdefault(path, _version(status))
            with open(absolute, "rb", buffering=0) as file:
                return file.read()
        except OSError as error:
            raise Unreadable(f"this file cannot be read: {(error.strerror or '').lower()}") from None

    def read_text(self, path: str) -> str:
        """Raises `Unreadable`."""
        try:
            text = decode(self.read_bytes(path))
        except UnicodeDecodeError:
            raise Unreadable("this file starts as UTF-16 and is cut short", "save it as UTF-8") from None
        if "\0" in text[:4096]:
            raise Unreadable(
                "this file is binary, or UTF-16 with no byte order mark", "save it as UTF-8, or exclude it"
            )
        return text

    def text_or_empty(self, path: str) -> str:
        try:
            return self.read_text(path)
        except Unreadable:
            return ""

    def _lines(self, path: str) -> list[str]:
        return self.text_or_empty(path).split("\n")

    def has_changed(self, path: str) -> bool:
        """Whether the file was written since it was first read."""
        first = self.versions.get(path)
        return first is not None and first != _version(os.stat(self.absolute(path)))

    def mentioning(self, words: Iterable[str], among: Sequence[str] | None = None) -> list[str]:
        """The manifests that hold one of these words."""
        words = sorted(words)
        candidates = self.manifests if among is None else among
        if words and len(candidates) > 500 and len(words) < 200 and self.is_git and self._git_files is not None:
            patterns = [f":(icase)*{ending}" for ending in (*_EXTENSIONS, "Kustomization")]
            try:
                found = set(git.grep(self.root, words, patterns))
                found.update(self.named_manifests)  # git may ignore them.
                candidates = [path for path in candidates if path in found]
            except git.GitError:
                pass  # A git without PCRE: read them all.
        return [path for path in candidates if words and any(map(self.text_or_empty(path).__contains__, words))]


def _version(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns


def _too_large() -> Unreadable:
    return Unreadable(f"this file is larger than {MAX_FILE_BYTES // 2**20} MiB", "split it, or exclude it")
