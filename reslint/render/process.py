"""Running helm and kustomize: with a limit on time and output, and none left behind."""

import contextlib
import os
import signal
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, NamedTuple

from reslint.manifest.limits import MAX_FILE_BYTES

TIME_LIMIT = 60  # seconds
OUTPUT_LIMIT = MAX_FILE_BYTES

_children: set["subprocess.Popen[bytes]"] = set()
_stopping = threading.Event()


class ChildError(Exception):
    """The child could not be started, or did not run to its end."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause)
        self.remedy = remedy


class Finished(NamedTuple):
    code: int
    out: bytes
    error: str


def _kill(child: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(child.pid, signal.SIGKILL)
        else:
            child.kill()


@contextlib.contextmanager
def stopping_children() -> Iterator[None]:
    """Ends the children of every thread when the block is left by an error or by Ctrl-C."""
    _stopping.clear()
    try:
        yield
    except BaseException:
        _stopping.set()
        for child in list(_children):
            _kill(child)
        raise


def run(command: Sequence[str], cwd: str, env: Mapping[str, str], time_limit: int | None = None) -> Finished:
    """Raises `ChildError`."""
    name = os.path.basename(command[0])
    if _stopping.is_set():
        raise ChildError("the run was interrupted")
    pipe = subprocess.PIPE
    seconds = time_limit or TIME_LIMIT
    try:
        child = subprocess.Popen(
            command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, start_new_session=True
        )
    except (OSError, ValueError) as error:
        raise ChildError(f"{name} could not be started: {error}") from None
    _children.add(child)
    outputs = {"out": b"", "error": b""}
    causes: list[str] = []

    def drain(key: str, stream: IO[bytes]) -> None:
        outputs[key] = stream.read(OUTPUT_LIMIT + 1)
        if len(outputs[key]) > OUTPUT_LIMIT:
            causes.append(f"{name} printed more than {OUTPUT_LIMIT // 2**20} MiB")
            _kill(child)

    def expire() -> None:
        causes.append(f"{name} took more than {seconds} seconds")
        _kill(child)

    assert child.stdout and child.stderr
    timer = threading.Timer(seconds, expire)
    errors = threading.Thread(target=drain, args=("error", child.stderr))
    with child:
        try:
            timer.start()
            errors.start()
            if _stopping.is_set():
                _kill(child)
            drain("out", child.stdout)
            errors.join()
            child.wait()
        finally:
            timer.cancel()
            if child.poll() is None:
                _kill(child)
            _children.discard(child)
    if _stopping.is_set():  # What a killed child has printed must not be kept as its answer.
        raise ChildError("the run was interrupted")
    if causes:
        raise ChildError(causes[0])
    return Finished(child.returncode, outputs["out"], outputs["error"].decode(errors="replace"))
