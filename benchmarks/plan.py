"""Times `plan` beside `check` on 10,000 pods.

    python benchmarks/plan.py [--runs N]

Both commands read and admit the same files. "planning" is what `plan` does after that, for all three scenarios.
"""

import argparse
import random
import tempfile
import time
from functools import partial
from pathlib import Path

from speed import RESLINT, medians, report, run

from reslint import api

PODS = 10_000
POOL = "m6i.4xlarge,zones=3,price=0.768"
WORKLOAD = """\
apiVersion: apps/v1
kind: Deployment
metadata: {{name: app-{number}, namespace: team-{team}}}
spec:
  replicas: {replicas}
  selector:
    matchLabels: {{app: app-{number}}}
  template:
    metadata:
      labels: {{app: app-{number}}}
    spec:
{constraint}      containers:
      - name: app
        image: example.com/app:1
        resources:
          requests: {{cpu: {cpu}m, memory: {memory}Mi}}
          limits: {{memory: {memory}Mi}}
"""
ANTI_AFFINITY = """\
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {{topologyKey: kubernetes.io/hostname, labelSelector: {{matchLabels: {{app: app-{number}}}}}}}
"""
SPREAD = """\
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: DoNotSchedule
        labelSelector: {{matchLabels: {{app: app-{number}}}}}
"""


def write_workloads(folder: Path, replicas: int) -> None:
    """Of twenty workloads, one has anti-affinity and one is spread over the zones."""
    chance = random.Random(0)
    for number in range(PODS // replicas):
        constraint = {0: ANTI_AFFINITY, 1: SPREAD}.get(number % 20, "").format(number=number)
        size = {"cpu": 50 * chance.randint(1, 40), "memory": 128 * chance.randint(1, 48)}
        path = folder / f"team-{number // 100}" / f"app-{number}.yaml"
        path.parent.mkdir(exist_ok=True)
        path.write_text(
            WORKLOAD.format(number=number, team=number // 100, replicas=replicas, constraint=constraint, **size)
        )


def planning_time(folder: Path) -> float:
    project = api.Project([folder], api.Options(node=(POOL,)))
    assert project.analysis.workloads
    start = time.perf_counter()
    api.plan(project)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    for replicas in (1, 10):
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            write_workloads(folder, replicas)
            commands = ([RESLINT[0], command, "--node", POOL] for command in ("plan", "check"))
            plan, check = medians(runs, *(partial(run, command, folder) for command in commands))
            figure = f"{plan / check:.2f} × check's {check:.2f} s (target 1); planning {planning_time(folder):.2f} s"
            report(f"plan, {PODS // replicas:,} workloads × {replicas}", plan, figure, plan <= check)


if __name__ == "__main__":
    main()
