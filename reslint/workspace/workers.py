"""A map over several cores.

It forks, and needs no pool: a pool's imports cost a tenth of a run on 1,000 files, and one that loses a worker or
its parent can wait for ever. Here a child that dies has its pieces done again, and an orphan ends at its first write.
"""

import contextlib
import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import BinaryIO, NoReturn, TypeVar

T = TypeVar("T")
R = TypeVar("R")

# A piece's number is one byte.
_MOST_PIECES = 200


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _can_fork() -> bool:
    # A child would inherit the locks of other threads, and not the threads that release them.
    threading = sys.modules.get("threading")
    return hasattr(os, "fork") and (threading is None or threading.active_count() == 1)


def _take(queue: int) -> Iterator[int]:
    """The numbers of the pieces that no other process has taken yet."""
    while number := os.read(queue, 1):
        yield number[0]


def _serve(work: Callable[[int], list[R]], queue: int, pipe: BinaryIO) -> NoReturn:
    import pickle

    try:
        # One by one, since pickling remembers every object of a call.
        pipe.writelines([pickle.dumps((number, work(number)), -1) for number in _take(queue)])
        pipe.flush()
    finally:
        os._exit(0)


def parallel_map(function: Callable[[T], R], items: Sequence[T], workers: int) -> list[R]:
    """In order, whatever the number of workers. `function` must not rely on changing anything."""
    if workers < 2 or not _can_fork():
        return list(map(function, items))
    import pickle

    size = len(items) // _MOST_PIECES + 1
    numbers = range(-(-len(items) // size))

    def work(number: int) -> list[R]:
        return list(map(function, items[number * size : (number + 1) * size]))

    # Each takes a piece when it is free, so that a busy core or a large file holds up no other.
    queue, filling = os.pipe()
    with open(filling, "wb") as pipe:
        pipe.write(bytes(numbers))
    children: dict[int, BinaryIO] = {}
    # A collection in a child would touch, and so copy, every page.
    gc.freeze()
    try:
        with contextlib.suppress(OSError):  # With no processes left, this one does the rest.
            for _ in range(1, workers):
                reading, writing = os.pipe()
                with open(writing, "wb") as pipe:
                    if not (child := os.fork()):
                        os.close(reading)
                        _serve(work, queue, pipe)
                children[child] = open(reading, "rb")  # noqa: SIM115 (closed below)
        done = {number: work(number) for number in _take(queue)}
        for results in children.values():
            with contextlib.suppress(EOFError, pickle.UnpicklingError):
                while len(done) < len(numbers):
                    number, piece = pickle.load(results)
                    done[number] = piece
    finally:
        gc.unfreeze()
        os.close(queue)
        for child, results in children.items():
            results.close()
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
    return [result for number in numbers for result in (done[number] if number in done else work(number))]
