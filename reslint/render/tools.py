"""Running a renderer on a temporary copy of its input, through the cache."""

import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from reslint.manifest.documents import sniff_kinds, split_documents
from reslint.manifest.encoding import decode
from reslint.render import cache
from reslint.render.process import ChildError, run

_version_lock = threading.Lock()
_LONGEST_CAUSE = 300


class Tool(NamedTuple):
    program: str
    version_words: tuple[str, ...]

    def version(self) -> str:
        # The program's own word: a version manager's shim stays the same file while the version changes.
        with _version_lock:
            return _version(self, os.stat(self.program).st_mtime_ns)


@lru_cache
def _version(tool: Tool, _modified: int) -> str:
    return run([tool.program, *tool.version_words], tempfile.gettempdir(), os.environ).out.decode(errors="replace")


def find_tool(name: str, *version_words: str) -> Tool | None:
    program = shutil.which(name)
    return Tool(os.path.abspath(program), version_words) if program else None


class ToolFailed(Exception):
    """The tool ran, and refused its input. The message is what it printed."""


class Job(NamedTuple):
    """Paths are relative to a temporary folder, which is also the tool's working directory."""

    tool: Tool
    words: Sequence[str]
    files: Mapping[str, bytes]
    # Variables to set, given that folder.
    environment: Callable[[str], Mapping[str, str]]
    links: Mapping[str, str] = {}


def stage(folder: str, files: Mapping[str, bytes], links: Mapping[str, str] = {}) -> None:
    made = set()
    for name in (*files, *links):
        path = os.path.normpath(os.path.join(folder, name))
        if not path.startswith(folder + os.sep):
            raise ChildError(f"{name} lies outside the temporary folder")
        if (parent := os.path.dirname(path)) not in made:
            os.makedirs(parent, exist_ok=True)
            made.add(parent)
        if name in files:
            with open(path, "wb") as file:
                file.write(files[name])
        elif not os.path.lexists(path):
            os.symlink(os.path.join(folder, links[name]), path)


def _key(job: Job) -> str:
    contents: Iterable[str | bytes] = (part for pair in sorted(job.files.items()) for part in pair)
    return cache.digest((job.tool.program, job.tool.version(), *job.words, repr(sorted(job.links.items())), *contents))


def run_job(job: Job, *, cached: bool) -> str:
    """What the tool prints. It sees only `job.files`, so they are all that a cached result depends on.

    Raises `ToolFailed` or `ChildError`.
    """
    key = _key(job) if cached else None
    result = cache.recall(key) if key else None
    if result is None:
        with tempfile.TemporaryDirectory(prefix="reslint-") as temporary:
            folder = os.path.realpath(temporary)
            stage(folder, job.files, job.links)
            finished = run([job.tool.program, *job.words], folder, {**os.environ, **job.environment(folder)})
        if finished.code not in (0, 1):
            raise ChildError(f"{os.path.basename(job.tool.program)} ended with code {finished.code}")
        if finished.code:
            result = b"!" + finished.error.replace(folder + os.sep, "").replace(folder, ".").encode()
        else:
            result = b"=" + _without_secrets(decode(finished.out)).encode()
        if key:
            cache.keep(key, result)
    if result[:1] == b"!":
        raise ToolFailed(result[1:].decode())
    return result[1:].decode()


def _without_secrets(text: str) -> str:
    """Nothing reads them, and they must not reach the cache. CRDs would only fill it."""
    dropped = (["Secret"], ["CustomResourceDefinition"])
    return "".join(f"---\n{one.text}" for one in split_documents(text) if sniff_kinds(one.text) not in dropped)


def shortened(cause: str) -> str:
    cause = " ".join(cause.split())
    half = _LONGEST_CAUSE // 2
    return cause if len(cause) <= _LONGEST_CAUSE else f"{cause[:half]} … {cause[-half:]}"
