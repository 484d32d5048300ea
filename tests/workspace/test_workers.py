import os
import subprocess
import sys

import pytest

from tests.support import RESLINT, ROOT, deployment, documents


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


SCRIPT = """
import os, sys
from reslint.workspace.workers import parallel_map

def square(number):
    if number == 500 and os.getpid() != int(os.environ["PARENT"]):
        open("worker", "w").write(str(os.getpid()))
        if "die" in sys.argv:
            os._exit(1)
        if "orphan" in sys.argv:
            os.kill(os.getppid(), 9)
    return number * number

if __name__ == "__main__":
    os.environ["PARENT"] = str(os.getpid())
    if "no-fork" in sys.argv:
        del os.fork
    print(parallel_map(square, range(1001), 2) == [number * number for number in range(1001)])
"""


def run_script(project, word):
    project.write("script.py", SCRIPT)
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    command = [sys.executable, "script.py", word]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("word", ["fork", "no-fork", "die"])
def test_workers_share_the_work_and_that_of_a_dead_one_is_done_again(project, word):
    assert run_script(project, word).stdout == "True\n"
    assert (project.path / "worker").exists()


def test_workers_end_with_a_parent_that_is_killed(project):
    # The workers hold the pipe of the output, so the run ends only once they have.
    assert run_script(project, "orphan").returncode == -9
