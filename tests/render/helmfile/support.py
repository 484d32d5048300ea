"""Short ways to write a Helmfile and to see what reslint makes of it."""

from tests.render.support import chart
from tests.support import HEALTHY, deployment

ALLOW = "--allow-helmfile"
TEMPLATE = deployment("{{ toJson .Values.resources }}", name='"{{ .Release.Name }}"', replicas="{{ .Values.replicas }}")


def app_chart(project, folder="charts/app"):
    """Its Deployment has the release's name, one replica, and 128Mi as both request and limit."""
    chart(project, f"replicas: 1\nresources: {HEALTHY}\n", TEMPLATE, folder=folder)


def one_release(project, more="", *, before="", name="helmfile.yaml.gotmpl"):
    """`more` is flow YAML for the release `api`, which stands on the line after `before` and `releases:`."""
    app_chart(project)
    project.write(name, f"{before}releases:\n- {{name: api, namespace: shop, chart: ./charts/app, {more}}}\n")


def workloads(project, *words):
    """The memory request of each, by environment and name."""
    listed = project.json("explain", ALLOW, *words)["workloads"]
    return {(one["environment"], one["name"]): one["containers"][0]["requests"]["memory"] for one in listed}
