"""A small chart and a small base with overlays, for tests that follow a finding through a render."""

from tests.support import HEALTHY, deployment

TEMPLATE = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: {{ .Values.replicas }}
  template:
    spec:
      containers:
      - name: app
        image: example.com/app:1
        resources:
          {{- toYaml .Values.resources | nindent 10 }}
"""


def chart(project, resources=HEALTHY, folder="chart", template=TEMPLATE):
    """The resources are on line 2 of values.yaml."""
    project.write(f"{folder}/Chart.yaml", "apiVersion: v2\nname: api\nversion: 1.0.0\n")
    project.write(f"{folder}/values.yaml", f"replicas: 1\nresources: {resources}\n")
    project.write(f"{folder}/templates/api.yaml", template)


def base(project, text=None):
    project.write("base/kustomization.yaml", "resources: [api.yaml]\n")
    project.write("base/api.yaml", text or deployment())


def overlay(project, name, patch=None, namespace=None):
    text = "resources: [../base]\n" + (f"namespace: {namespace}\n" if namespace else "")
    project.write(f"{name}/kustomization.yaml", text + ("patches: [{path: patch.yaml}]\n" if patch else ""))
    if patch:
        project.write(f"{name}/patch.yaml", patch)


def sized(cpu="100m", memory="128Mi"):
    """Healthy resources with these requests."""
    return f"{{requests: {{cpu: {cpu}, memory: {memory}}}, limits: {{memory: {memory}}}}}"
