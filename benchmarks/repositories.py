"""Times reslint on repositories of charts and overlays, and prints each target as a ratio within this one run.

    python benchmarks/repositories.py [--quick] [--cpu] [--runs N] [--only WORD]

It needs git, helm and kustomize on PATH, and `reslint` installed beside this Python. flux-local is timed too if it is
on PATH, with the flux that it needs.
"""

import argparse
import itertools
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import shapes
from shapes import Shape
from speed import RESLINT, report, total_memory

FLUX_LOCAL = ["flux-local", "build", "all", "clusters/site-0", "--enable-helm"]
Job = Callable[[], object]


def cpu_time() -> float:
    """Of all children that have ended, with their own children."""
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def run(command: Sequence[str], folder: Path, cache: str = "") -> None:
    """A check has to find the repository's one mistake or nothing, and all else has to succeed."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    done = subprocess.run(
        command, cwd=folder, env=environment | {"RESLINT_CACHE_DIR": cache}, capture_output=True, text=True
    )
    found_the_mistake = done.returncode == 1 and "[wrong-unit]" in done.stdout and "; 0 not checked" in done.stdout
    if done.returncode and not found_the_mistake:
        sys.exit(f"{' '.join(command)} failed in {folder}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")


def bare_renders(shape: Shape) -> None:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(partial(run, folder=shape.folder), shape.renders))


class Checks:
    """The runs of reslint on one repository. They share the cache that the last cold run has left."""

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        self._cache = ""
        self._text = (shape.folder / shape.edited).read_text()
        self._amounts = itertools.count(101)

    def cold(self) -> None:
        self._cache = tempfile.mkdtemp(dir=self._shape.folder.parent)
        self.again()

    def again(self, *paths: str) -> None:
        run([*RESLINT, *paths], self._shape.folder, self._cache)

    def hook(self) -> None:
        edited = self._text.replace("cpu: 100m", f"cpu: {next(self._amounts)}m")
        (self._shape.folder / self._shape.edited).write_text(edited)
        self.again(self._shape.edited)


class Benchmark:
    def __init__(self, top: Path, clock: Callable[[], float], runs: int, is_quick: bool) -> None:
        self._top, self._clock, self._runs, self._is_quick = top, clock, runs, is_quick

    def _medians(self, *jobs: Job) -> list[float]:
        """The jobs take turns, so that a busy moment hits all alike."""
        times: list[list[float]] = [[] for _ in jobs]
        for _ in range(self._runs):
            for job, own in zip(jobs, times, strict=True):
                start = self._clock()
                job()
                own.append(self._clock() - start)
        return list(map(statistics.median, times))

    def _on_any_shape(self, name: str, shape: Shape, *more: Job) -> list[float]:
        """Returns the times of a cold run, of the hook, and of the further jobs."""
        checks = Checks(shape)
        jobs = partial(bare_renders, shape), checks.cold, checks.again, checks.hook, checks.again
        bare, cold, unchanged, hook, changed, *others = self._medians(*jobs, *more)
        _ratio(f"{name}: cold", cold, bare, "the bare renders", 1.2)
        _ratio(f"{name}: unchanged", unchanged, cold, "cold", 0.1)
        _ratio(f"{name}: all, after an edit", changed, cold, "cold")
        return [cold, hook, *others]

    def base(self) -> None:
        cold, hook = self._on_any_shape("shared base", shapes.shared_base(self._top / "base"))
        _ratio("shared base: hook", hook, cold, "cold", 0.25)

    def monorepo(self) -> None:
        cold, hook = self._on_any_shape("monorepo", shapes.monorepo(self._top / "monorepo"))
        _ratio("monorepo: hook", hook, cold, "cold")

    def deep(self) -> None:
        cold, hook = self._on_any_shape("deep overlays", shapes.deep_overlays(self._top / "deep"))
        _ratio("deep overlays: hook", hook, cold, "cold")

    def flux(self) -> None:
        shape = shapes.flux(self._top / "flux")
        peers = [FLUX_LOCAL] if shutil.which(FLUX_LOCAL[0]) else []
        jobs = (partial(run, command, shape.folder) for command in (shape.renders[-1], *peers))
        cold, hook, one_render, *peer = self._on_any_shape("100 releases", shape, *jobs)
        _ratio("100 releases: hook", hook, one_render, "its bare render", 3)
        for seconds in peer:
            _ratio("100 releases: cold", cold, seconds, "flux-local", 1)

    def growth(self) -> None:
        releases = 10 if self._is_quick else 100
        small = shapes.flux(self._top / "small", releases)
        larger = {
            f"{10 * releases:,} releases": shapes.flux(self._top / "releases", 10 * releases),
            f"10 clusters of {releases} releases": shapes.flux(self._top / "clusters", releases, 10),
        }
        for name, shape in larger.items():
            one, ten = self._medians(Checks(small).cold, Checks(shape).cold)
            _ratio(name, ten, one, f"{releases} releases", 11)
            memory = total_memory([*RESLINT, "--no-cache", "--fail-on=never"], shape.folder)
            report(name, ten, f"{memory:.0f} MB (target 400)", memory < 400)


def _ratio(work: str, seconds: float, yardstick: float, name: str, target: float | None = None) -> None:
    figure = f"{seconds / yardstick:.2f} × {name}, {yardstick:.2f} s"
    if target is None:
        print(f"{work:<40} {seconds:6.2f} s  {figure}", flush=True)
    else:
        report(work, seconds, f"{figure} (target {target})", seconds <= target * yardstick)


def main() -> None:
    parts = ("base", "monorepo", "deep", "flux", "growth")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--quick", action="store_true", help="one run of each, and growth from 10 releases")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, which a busy machine changes less")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=parts, action="append")
    options = parser.parse_args()
    clock = cpu_time if options.cpu else time.perf_counter
    with tempfile.TemporaryDirectory() as top:
        benchmark = Benchmark(Path(top), clock, 1 if options.quick else options.runs, options.quick)
        for part in options.only or parts:
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
