"""A team's first day: from a repository with old findings to a gate on new ones."""

import json

from tests.integration.support import headings
from tests.support import deployment, quota

SIDECAR = """\
      - name: proxy
        image: example.com/proxy:1
        resources:
          requests: {cpu: 250m, memory: 256m}  # as measured
          limits: {memory: 256Mi}
"""


def test_baseline_gate_fix_and_diff(project, pre_commit):
    api = deployment("{requests: {cpu: 100m, memory: 128Mi}}", namespace="shop", replicas=2)
    project.write("shop/api.yaml", api)
    project.write("shop/quota.yaml", quota("requests.cpu: 2", namespace="shop"))
    project.write("tools/job.yaml", deployment(None, name="tool"))
    project.commit()
    assert project.rules() == ["missing-memory-limit", "missing-requests"]

    assert project.run("check", "--write-baseline", ".reslint-baseline.json").code == 0
    project.write(".reslint.yaml", "baseline: .reslint-baseline.json\n")
    pre_commit.configure()
    assert project.run("check").code == 0

    project.git("switch", "-c", "proxy")
    moved = "# The shop's API.\n#\n" + api
    project.write("shop/api.yaml", moved)
    assert project.run("check").code == pre_commit.on_staged().code == 0

    project.write("shop/api.yaml", moved + SIDECAR)
    new = ["wrong-unit@shop/api.yaml:17"]
    hook = pre_commit.on_staged()
    assert (hook.code, headings(hook.out)) == (1, new)
    assert project.found("--since", "main", "--no-baseline") == new
    (result,) = json.loads(project.run("check", "--format", "sarif").out)["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert [f"{result['ruleId']}@{place['artifactLocation']['uri']}:{place['region']['startLine']}"] == new

    assert project.run("check", "--fix").code == 0
    assert project.read("shop/api.yaml") == moved + SIDECAR.replace("memory: 256m}", "memory: 256Mi}")
    assert pre_commit.on_staged().code == 0

    # Two pods gain 250m and 256Mi each; the quota of 2 CPUs goes from 200m to 700m.
    out = " ".join(project.run("diff", "main").out.split())
    assert "+500m CPU, +512Mi" in out and "from 10% to 35%" in out
