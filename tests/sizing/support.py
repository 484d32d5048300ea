from tests.support import deployment

# 200m at every percentile; 200Mi and a quarter is 250Mi, which rounds to 256Mi.
ROW = "200m,200Mi"


def usage(project, *rows):
    """Each row is workload, container, CPU and memory."""
    project.write("usage.csv", "\n".join(["workload,container,cpu,memory", *(rows or [f"api,app,{ROW}"])]))


def size(project, *words):
    return project.json("size", "--usage", "usage.csv", *words)


def write(project, *words):
    """Returns the reasons for what was left. No error may be new, and a second run must change nothing."""

    def errors():
        return {finding["fingerprint"] for finding in project.findings(*words) if finding["severity"] == "error"}

    before = errors()
    report = size(project, "--write", *words)
    assert errors() <= before
    assert size(project, "--write", *words)["changes"] == []
    return [left["reason"] for left in report["left"]]


def with_container(text):
    """A Deployment whose one container goes on with this text, which is indented for it."""
    return deployment("") + "".join(f"        {line}\n" if line else "\n" for line in text.splitlines())
