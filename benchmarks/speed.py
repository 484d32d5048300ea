"""Times reslint beside its peers, in one run, and prints the ratios against the targets.

    python benchmarks/speed.py [--runs N] [--slow-peers]

It needs git, kubectl, helm and kustomize on PATH, and `reslint` installed beside this Python. conftest is timed too
if it is there; with --slow-peers, so are checkov and trivy. Nothing is cached between runs.
"""

import argparse
import os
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

import inputs

RESLINT = [str(Path(sys.executable).with_name("reslint")), "check"]
KUBECTL = ["kubectl", "label", "--local", "-R", "a=b", "-o", "name", "-f"]
ONE = "team-0/app-0.yaml"
POLICY = """\
package main

deny contains "no requests" if {
	some container in input.spec.template.spec.containers
	not container.resources.requests
}

deny contains "no limits" if {
	some container in input.spec.template.spec.containers
	not container.resources.limits
}
"""
SLOW_PEERS = {
    "checkov": "checkov --skip-download --quiet --framework kubernetes "
    "-c CKV_K8S_10,CKV_K8S_11,CKV_K8S_12,CKV_K8S_13 -d",
    "trivy": "trivy config --quiet --skip-check-update --skip-version-check --disable-telemetry",
}


def run(command: Sequence[str], folder: Path) -> int:
    """Runs a command that must succeed, with an empty cache. Returns the peak kB of its largest process."""
    # An installed package has its bytecode.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryDirectory() as cache:
        child = subprocess.Popen(
            command, cwd=folder, stdout=subprocess.DEVNULL, env=environment | {"RESLINT_CACHE_DIR": cache}
        )
        _, status, resources = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"{' '.join(command)} failed in {folder}")
    return resources.ru_maxrss


def medians(runs: int, *jobs: Callable[[], object]) -> list[float]:
    """The jobs take turns, so that a busy moment hits all alike. The first round only warms the disk cache."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(runs + 1):
        for job, own in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            own.append(time.perf_counter() - start)
    return [statistics.median(own[1:]) for own in times]


def total_memory(command: Sequence[str], folder: Path) -> float:
    """The peak MB of a command and its workers together, counting shared pages once. Linux only."""
    child, peak = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL), 0
    while child.poll() is None:
        try:
            of_threads = Path(f"/proc/{child.pid}/task").glob("*/children")
            family = [child.pid, *(pid for children in of_threads for pid in children.read_text().split())]
            maps = [Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in family]
            peak = max(peak, sum(int(text.partition("\nPss:")[2].split()[0]) for text in maps))
        except (OSError, IndexError):
            pass
        time.sleep(0.02)
    return max(peak, run(command, folder)) * 1024 / 10**6


def bare_renders(folder: Path) -> None:
    commands = [["kustomize", "build", str(path)] for path in folder.glob("apps/*/*") if path.name != "base"]
    for chart in folder.glob("charts/*"):
        helm = ["helm", "template", "--skip-schema-validation", str(chart)]
        commands += [helm, [*helm, "-f", str(chart / "values-prod.yaml")]]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(partial(run, folder=folder), commands))


def report(work: str, seconds: float, figure: str, is_met: bool) -> None:
    print(f"{work:<40} {seconds:6.2f} s  {figure:<62} {'met' if is_met else 'MISSED'}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--slow-peers", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        measure(Path(temporary), options.runs, options.slow_peers)


def measure(top: Path, runs: int, slow_peers: bool) -> None:
    single, thousand, large, bundle, quota, rendered = (top / name for name in "abcdef")
    inputs.plain_files(single, 1)
    inputs.plain_files(thousand, 1000)
    inputs.plain_files(large, 10_000)
    inputs.one_file(bundle, 10_000)
    inputs.plain_files(quota, 10_000, quota=True)
    inputs.charts_and_overlays(rendered, 25)
    for folder in (single, thousand, large, quota, rendered):
        inputs.commit(folder)
    os.sync()

    def reslint(folder: Path, *words: str) -> Callable[[], object]:
        return partial(run, [*RESLINT, *words], folder)

    base, peer = medians(runs * 6, reslint(thousand), partial(run, [*KUBECTL, "."], thousand))
    report("1,000 files", base, f"{base / peer:.2f} × kubectl's {peer:.2f} s (target 0.7)", base <= 0.7 * peer)
    alone, fixing, peer, among = medians(
        runs * 8,
        reslint(single, ONE),
        reslint(single, "--fix", ONE),
        partial(run, [*KUBECTL, ONE], single),
        reslint(large, ONE),
    )
    for work, seconds in (("one file", alone), ("one file, with --fix", fixing)):
        report(work, seconds, f"{seconds / peer:.2f} × kubectl's {peer:.3f} s (target 1.6)", seconds <= 1.6 * peer)
    report(
        "one file among 10,000", among, f"{among - alone:.2f} s more than alone (target 0.25)", among - alone <= 0.25
    )
    for work, folder in (
        ("10,000 files", large),
        ("10,000 workloads in one file", bundle),
        ("10,000 under one quota", quota),
    ):
        seconds, small = medians(runs, reslint(folder), reslint(thousand))
        memory = total_memory(RESLINT, folder)
        figure = f"{seconds / small:.1f} × 1,000 files (target 11), {memory:.0f} MB (target 400)"
        report(work, seconds, figure, seconds <= 11 * small and memory < 400)
    seconds, peer = medians(runs, reslint(rendered), partial(bare_renders, rendered))
    report(
        "50 chart renders and 50 overlays",
        seconds,
        f"{seconds / peer:.2f} × the bare renders' {peer:.2f} s (target 1.3)",
        seconds <= 1.3 * peer,
    )

    (top / "policy.rego").write_text(POLICY)
    peers = {"conftest": ["conftest", "test", "--policy", str(top / "policy.rego")]}
    peers |= {name: command.split() for name, command in SLOW_PEERS.items() if slow_peers}
    for name, command in peers.items():
        if shutil.which(name):
            seconds, peer = medians(1, reslint(thousand), partial(run, [*command, "."], thousand))
            print(f"{name} on the 1,000 files: {peer:.2f} s, {peer / seconds:.1f} × reslint")


if __name__ == "__main__":
    main()
