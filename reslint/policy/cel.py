"""Having the worker process evaluate expressions."""

import atexit
import contextlib
import json
import subprocess
import sys
import threading
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec

from reslint.policy.outcome import Outcome

# The path is set before anything is imported, so that no module comes from the working directory.
_START = "import sys; sys.path[:] = sys.argv[1:]; from reslint.policy.worker import serve; serve()"
_STOPPED = Outcome("unknown", "it takes too much time or memory, and was stopped")


class _Worker:
    """It starts when it is first needed, and again after an expression has ended it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        # These are not tried again, since each object would cost the whole limit.
        self._runaways: set[str] = set()
        atexit.register(self._stop)

    def evaluate(self, expression: str, data: Mapping[str, object]) -> Outcome:
        if expression in self._runaways:
            return _STOPPED
        with self._lock:
            try:
                answer = self._ask(json.dumps([expression, data]).encode() + b"\n")
            except BaseException:
                # An answer that is still on its way must not be taken for that to the next question.
                self._stop()
                raise
            if answer:
                return Outcome(*json.loads(answer))
            self._stop()
        self._runaways.add(expression)
        return _STOPPED

    def _ask(self, question: bytes) -> bytes:
        if self._process is None or self._process.poll() is not None:
            self._stop()
            command = [sys.executable, "-c", _START, *sys.path]
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(question)
            self._process.stdin.flush()
        except OSError:
            return b""
        return self._process.stdout.readline()

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            # Leaving the process's own context closes its pipes and waits for it.
            with contextlib.suppress(OSError), process:
                process.kill()


evaluate = _Worker().evaluate


def is_installed() -> bool:
    """Whether the extra `policy` is there, and can be loaded."""
    try:
        return find_spec("cel_expr_python") is not None and _can_be_loaded()
    except ImportError:
        return False


@cache
def _can_be_loaded() -> bool:
    return evaluate("true", {}).kind != "no-library"
