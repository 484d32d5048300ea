"""Questions to git. None of them changes the working tree or the index."""

import os
from collections.abc import Iterable, Sequence

# A file monitor is a program that a repository's own config can name.
_GIT = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false")


class GitError(Exception):
    pass


def find_root(folder: str) -> str | None:
    while not os.path.lexists(os.path.join(folder, ".git")):
        folder, name = os.path.split(folder)
        if not name:
            return None
    return folder


def _environment() -> dict[str, str]:
    # Within a hook, these may point at another repository, or be relative to another folder.
    kept = {key: value for key, value in os.environ.items() if key not in ("GIT_DIR", "GIT_WORK_TREE")}
    return kept | {"LC_ALL": "C"}


def git(root: str, *words: str, stdin: bytes = b"", also_ok: int = 0) -> bytes:
    import subprocess

    try:
        run = subprocess.run([*_GIT, "-C", root, *words], input=stdin, capture_output=True, env=_environment())
    except OSError as error:
        raise GitError(f"git could not be run: {error.strerror}") from None
    if run.returncode not in (0, also_ok):
        raise GitError(run.stderr.decode(errors="replace").strip().removeprefix("fatal: "))
    return run.stdout


def _ask(root: str, *words: str, also_ok: int = 0) -> bytes:
    """`git` for the questions of every run, to which importing `subprocess` would add a twentieth."""
    if not hasattr(os, "posix_spawnp"):
        return git(root, *words, also_ok=also_ok)
    reading, writing = os.pipe()
    streams = [(os.POSIX_SPAWN_DUP2, writing, 1), (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    with open(reading, "rb") as pipe:
        try:
            child = os.posix_spawnp("git", [*_GIT, "-C", root, *words], _environment(), file_actions=streams)
        except OSError:
            raise GitError("git could not be run") from None
        finally:
            os.close(writing)
        output = pipe.read()
    if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) not in (0, also_ok):
        raise GitError(f"git {words[0]} failed")
    return output


def split_names(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def list_files(root: str) -> list[str]:
    """Tracked files, and untracked ones that are not ignored."""
    return split_names(_ask(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))


def grep(root: str, words: Iterable[str], patterns: Sequence[str]) -> list[str]:
    """The files that hold one of the words, and those in UTF-16, which git cannot search."""
    escaped = ("".join(f"\\x{byte:02x}" for byte in os.fsencode(word)) for word in words)
    expression = "|".join((*escaped, r"\xff\xfe", r"\xfe\xff"))
    options = (
        "-l",
        "-z",
        "-a",
        "-P",
        "--untracked",
        "--no-color",
        "--no-textconv",
        "--no-recurse-submodules",
    )
    return split_names(_ask(root, "grep", *options, "-e", expression, "--", *patterns, also_ok=1))
