import subprocess
import sys

from tests.support import RESLINT, deployment, documents


def test_output_is_the_same_with_any_number_of_workers(project):
    texts = [
        deployment(None if number % 7 else "{limits: {cpu: 1x, memory: 1Gi}}", name=f"app-{number}")
        for number in range(2400)
    ]
    project.write("all.yaml", documents(*texts[:2000]))
    for number, text in enumerate(texts[2000:]):
        project.write(f"{number}.yaml", text)
    outputs = {
        subprocess.run([*RESLINT, "check", "-j", workers], capture_output=True, text=True).stdout for workers in "123"
    }
    assert len(outputs) == 1
    assert outputs.pop().endswith("2,400 workloads; 0 not checked: 343 errors and 2,057 warnings.\n")


def test_work_is_shared_and_the_share_of_a_dead_worker_is_done_again():
    script = """
import os
from reslint.sources.workers import parallel_map
parent = os.getpid()
assert len(set(parallel_map(lambda _: os.getpid(), range(9), 3))) == 3
print(sum(parallel_map(lambda n: os._exit(1) if n == 301 and os.getpid() != parent else n, range(1000), 3)))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "499500\n"
