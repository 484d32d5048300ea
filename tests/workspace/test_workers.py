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


def test_work_is_shared_and_the_pieces_of_a_dead_worker_are_done_again(project):
    script = """
import os, time
from reslint.workspace.workers import parallel_map
parent = os.getpid()

def square(number):
    # No process goes on until each has taken a piece.
    open(str(os.getpid()), "w").close()
    while len(os.listdir()) < 3:
        time.sleep(0.01)
    if os.getpid() == min(int(pid) for pid in os.listdir() if int(pid) != parent):
        os._exit(1)
    return number * number

print(parallel_map(square, range(1001), 3) == [number * number for number in range(1001)])
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60).stdout == "True\n"
