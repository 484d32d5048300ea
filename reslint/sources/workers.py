"""A map over several cores.

It forks, and needs no pool: a pool's imports cost a tenth of a run on 1,000 files, and one that loses a worker or
its parent can wait for ever. Here a child that dies has its share done again, and an orphan ends at its first write.
"""

import contextlib
import gc
import os
import signal
import sys
from collections.abc import Callable, Sequence
from typing import BinaryIO, NoReturn, TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Results travel in pieces, since pickling remembers every object of a piece.
_PIECE = 100


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _can_fork() -> bool:
    # A child would inherit the locks of other threads, and not the threads that release them.
    threading = sys.modules.get("threading")
    return hasattr(os, "fork") and (threading is None or threading.active_count() == 1)


def _serve(function: Callable[[T], R], items: Sequence[T], pipe: BinaryIO) -> NoReturn:
    import pickle

    try:
        starts = range(0, len(items), _PIECE)
        pieces = [pickle.dumps(list(map(function, items[start : start + _PIECE])), -1) for start in starts]
        pipe.writelines(pieces)
        pipe.flush()
    finally:
        os._exit(0)


def parallel_map(function: Callable[[T], R], items: Sequence[T], workers: int) -> list[R]:
    """In order, whatever the number of workers. `function` must not rely on changing anything."""
    if workers < 2 or not _can_fork():
        return list(map(function, items))
    import pickle

    children: dict[int, tuple[int, BinaryIO]] = {}
    # A collection in a child would touch, and so copy, every page.
    gc.freeze()
    try:
        with contextlib.suppress(OSError):  # With no processes left, this one does the rest.
            for share in range(1, workers):
                reading, writing = os.pipe()
                with open(writing, "wb") as pipe:
                    if not (child := os.fork()):
                        os.close(reading)
                        _serve(function, items[share::workers], pipe)
                children[share] = child, open(reading, "rb")  # noqa: SIM115 (closed below)
        shares = []
        for share in range(workers):
            own = items[share::workers]
            done: list[R] = []
            with contextlib.suppress(EOFError, pickle.UnpicklingError):
                while share in children and len(done) < len(own):
                    done += pickle.load(children[share][1])
            shares.append(done + list(map(function, own[len(done) :])))
    finally:
        gc.unfreeze()
        for child, results in children.values():
            results.close()
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
    return [shares[index % workers][index // workers] for index in range(len(items))]
