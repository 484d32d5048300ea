"""Times `explain` as text beside its JSON, in CPU time.

python benchmarks/explain.py [--runs N]
"""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from inputs import charts_and_overlays, plain_files

TARGET = 3
FORMS = {"JSON": ["--format", "json"], "text": [], "text with --verbose": ["--verbose"]}
INPUTS = {
    "500 plain workloads": partial(plain_files, count=500),
    "10 chart renders and 10 overlays": partial(charts_and_overlays, count=5),
}


def cpu_seconds(options: list[str], folder: Path) -> float:
    command = [sys.executable, "-m", "reslint", "explain", "--no-cache", *options]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    for work, write in INPUTS.items():
        with tempfile.TemporaryDirectory() as temporary:
            write(Path(temporary))
            rounds = [[cpu_seconds(options, Path(temporary)) for options in FORMS.values()] for _ in range(runs)]
        medians = dict(zip(FORMS, map(statistics.median, zip(*rounds, strict=True)), strict=True))
        as_json = medians.pop("JSON")
        for form, seconds in medians.items():
            print(f"{work}, {form}: {seconds / as_json:.2f} × JSON's {as_json:.2f} s (target {TARGET})")


if __name__ == "__main__":
    main()
