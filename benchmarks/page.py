"""Measures the page of `report` on 5,000 workloads: its size, and how long Chromium takes to show and filter it.

    python benchmarks/page.py [--runs N] [--keep FILE]

The workloads are in 50 namespaces with a quota each, and every fifth has a finding. The times are the CPU time of
the page's main thread, which other load on the machine hardly changes.
"""

import argparse
import gzip
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from reslint import api
from reslint.output.page.html import render_html

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.browser import Browser
from tests.support import deployment, documents, quota

NAMESPACES, EACH = 50, 100
POOL = "m6i.4xlarge,zones=3,price=0.768"
NEXT_FRAME = "requestAnimationFrame(() => setTimeout(arguments[0]))"


def write_workloads(folder: Path) -> None:
    chance = random.Random(0)
    for team in range(NAMESPACES):
        namespace = f"team-{team}"
        texts = [quota("requests.memory: 900Gi, pods: 600", namespace=namespace)]
        for number in range(EACH):
            cpu, memory = min(int(50 * chance.paretovariate(1)), 8000), 128 * chance.randint(1, 16)
            requests = f"cpu: {cpu}m, memory: {memory}Mi" if number % 5 else f"memory: {memory}Mi"
            resources = f"{{requests: {{{requests}}}, limits: {{memory: {memory}Mi}}}}"
            texts.append(deployment(resources, name=f"app-{team}-{number}", namespace=namespace, replicas=2))
        (folder / f"{namespace}.yaml").write_text(documents(*texts))


def thread_time(browser: Browser) -> float:
    browser.execute_async_script(NEXT_FRAME)
    metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")


def measure(page: Path) -> tuple[float, float]:
    with Browser() as browser:
        browser.execute_cdp_cmd("Performance.enable", {})
        browser.show(page)
        loaded = thread_time(browser)
        browser.one(".workloads input").send_keys("7")
        return loaded, thread_time(browser) - loaded


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="write the page here, to look at it")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_workloads(Path(folder))
        start = time.process_time()
        report = api.report(api.Project([folder], api.Options(node=(POOL,), workers=1, no_cache=True)))
        gathered = time.process_time()
        data = render_html(report).text.encode()
        print(f"analysis {gathered - start:.1f} s, formatting {time.process_time() - gathered:.1f} s of CPU")
        print(f"{report.check.counts.workloads:,} workloads, {len(report.check.findings):,} findings")
        print(f"{len(data) / 1e6:.1f} MB, {len(gzip.compress(data)) / 1e6:.2f} MB with gzip")
        page = (arguments.keep or Path(folder) / "report.html").absolute()
        page.write_bytes(data)
        loads, keys = zip(*(measure(page) for _ in range(arguments.runs)), strict=True)
        print(f"load {statistics.median(loads):.2f} s, first key in the filter {statistics.median(keys):.2f} s")


if __name__ == "__main__":
    main()
