"""Questions to git. None of them changes the working tree or the index."""

import os
import subprocess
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


def git(root: str, *words: str, stdin: bytes = b"", also_ok: int = 0) -> bytes:
    # Within a hook, these may point at another repository, or be relative to another folder.
    env = {key: value for key, value in os.environ.items() if key not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        run = subprocess.run([*_GIT, *words], cwd=root, input=stdin, capture_output=True, env=env | {"LC_ALL": "C"})
    except OSError as error:
        raise GitError(f"git could not be run: {error.strerror}") from None
    if run.returncode not in (0, also_ok):
        raise GitError(run.stderr.decode(errors="replace").strip().removeprefix("fatal: "))
    return run.stdout


def split_names(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def list_files(root: str) -> list[str]:
    """Tracked files, and untracked ones that are not ignored."""
    return split_names(git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))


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
    return split_names(git(root, "grep", *options, "-e", expression, "--", *patterns, also_ok=1))
