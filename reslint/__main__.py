"""The `reslint` command: the one place where errors become exit codes."""

import gc
import os
import signal
import sys
from typing import NoReturn

_INTERRUPTED, _CLOSED_PIPE = 130, 141


def _interrupt(_number: int, _frame: object) -> NoReturn:
    raise KeyboardInterrupt


def run(words: list[str]) -> int:
    from reslint.settings import UsageError

    try:
        if words[:1] == ["check"]:
            from reslint.commands.checking import run_check
            from reslint.commands.quick_check import as_plain_path, quick_request

            words = list(map(as_plain_path, words))
            if request := quick_request(words[1:]):
                return run_check(request)
        from reslint.commands.cli import run_cli

        return run_cli(words)
    except UsageError as error:
        from reslint.commands.terminal import notice

        for line in str(error).split("\n"):
            notice(f"error: {line}")
        return 2


def main() -> NoReturn:
    # A run makes many small objects and next to no cycles; looking for them is wasted time.
    gc.set_threshold(200_000, 50, 100)
    # Like Ctrl-C, these must end child processes and remove temporary files; unless, as under nohup, they are ignored.
    for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, _interrupt)
    try:
        code = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        code = _INTERRUPTED
    except BrokenPipeError:
        code = _CLOSED_PIPE
    except Exception as error:
        if os.environ.get("RESLINT_DEBUG"):
            raise
        print(f"reslint: error: a fault in reslint: {error!r}; RESLINT_DEBUG=1 shows where", file=sys.stderr)
        code = 2
    if os.environ.get("RESLINT_DEBUG"):  # A profiler reports on the way out.
        sys.exit(code)
    # Everything is written and closed. Taking the interpreter apart would only free memory, slowly.
    sys.stderr.flush()
    os._exit(code)


if __name__ == "__main__":
    main()
