"""Generated repositories for the benchmark. They are healthy, so that a run is all reading and checking."""

import subprocess
from pathlib import Path

DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: NAME
  namespace: SPACE
  labels:
    app.kubernetes.io/name: NAME
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/version: "1.4.2"
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: NAME
  template:
    metadata:
      labels:
        app.kubernetes.io/name: NAME
        app.kubernetes.io/part-of: shop
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      serviceAccountName: NAME
      terminationGracePeriodSeconds: 30
      securityContext:
        fsGroup: 1000
        runAsGroup: 1000
        runAsNonRoot: true
        runAsUser: 1000
      containers:
        - name: server
          image: example.com/shop/NAME:1.4.2
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            privileged: false
            readOnlyRootFilesystem: true
          ports:
            - name: http
              containerPort: 8080
            - name: metrics
              containerPort: 9090
          readinessProbe:
            initialDelaySeconds: 10
            periodSeconds: 5
            httpGet:
              path: /readyz
              port: 8080
              httpHeaders:
                - name: X-Probe
                  value: readiness
          livenessProbe:
            initialDelaySeconds: 10
            periodSeconds: 15
            httpGet:
              path: /healthz
              port: 8080
              httpHeaders:
                - name: X-Probe
                  value: liveness
          env:
            - name: PORT
              value: "8080"
            - name: CATALOG_ADDRESS
              value: catalog.shop.svc.cluster.local:3550
            - name: CURRENCY_ADDRESS
              value: currency.shop.svc.cluster.local:7000
            - name: BASKET_ADDRESS
              value: basket.shop.svc.cluster.local:7070
            - name: SHIPPING_ADDRESS
              value: shipping.shop.svc.cluster.local:50051
            - name: CHECKOUT_ADDRESS
              value: checkout.shop.svc.cluster.local:5050
            - name: LOG_LEVEL
              value: info
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              cpu: 200m
              memory: 128Mi
          volumeMounts:
            - name: scratch
              mountPath: /tmp
      volumes:
        - name: scratch
          emptyDir: {}
"""
SERVICE = """\
apiVersion: v1
kind: Service
metadata:
  name: NAME-SUFFIX
  namespace: SPACE
  labels:
    app.kubernetes.io/name: NAME
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/version: "1.4.2"
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: NAME
  ports:
    - name: http
      port: 80
      targetPort: 8080
    - name: metrics
      port: 9090
      targetPort: 9090
"""
ACCOUNT = """\
apiVersion: v1
kind: ServiceAccount
metadata:
  name: NAME
  namespace: SPACE
  labels:
    app.kubernetes.io/name: NAME
    app.kubernetes.io/part-of: shop
"""
QUOTA = """\
apiVersion: v1
kind: ResourceQuota
metadata: {name: budget, namespace: shop}
spec:
  hard: {requests.cpu: "100000", requests.memory: 100Ti, pods: "1000000"}
"""
PATCH = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME, namespace: shop}
spec:
  template:
    spec:
      containers:
        - name: server
          resources: {requests: {cpu: 150m}}
"""


def application(name: str, namespace: str = "shop") -> str:
    """A Deployment, two Services and a ServiceAccount: about 4 kB."""
    documents = (DEPLOYMENT, SERVICE.replace("SUFFIX", "internal"), SERVICE.replace("SUFFIX", "external"), ACCOUNT)
    return "---\n".join(documents).replace("NAME", name).replace("POD_" + name, "POD_NAME").replace("SPACE", namespace)


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def plain_files(folder: Path, count: int, *, quota: bool = False) -> None:
    for number in range(count):
        write(folder / f"team-{number // 50}" / f"app-{number}.yaml", application(f"app-{number}"))
    if quota:
        write(folder / "team-0" / "quota.yaml", QUOTA)


def one_file(folder: Path, count: int) -> None:
    write(folder / "all.yaml", "---\n".join(application(f"app-{number}") for number in range(count)))


def chart(folder: Path, name: str, namespace: str = "shop") -> None:
    """Of one application, which takes its resources from the values."""
    start, end = DEPLOYMENT.index("            requests:"), DEPLOYMENT.index("          volumeMounts:")
    from_values = "            {{- toYaml .Values.resources | nindent 12 }}\n"
    write(folder / "Chart.yaml", f"apiVersion: v2\nname: {folder.name}\nversion: 1.0.0\n")
    write(folder / "templates" / "app.yaml", application(name, namespace).replace(DEPLOYMENT[start:end], from_values))
    write(folder / "values.yaml", "resources:\n  requests: {cpu: 100m, memory: 128Mi}\n  limits: {memory: 128Mi}\n")


def charts_and_overlays(folder: Path, count: int) -> None:
    """`count` charts with one values file besides their own, and as many bases with two overlays each."""
    for number in range(count):
        name = f"app-{number}"
        chart(folder / "charts" / name, name)
        write(folder / "charts" / name / "values-prod.yaml", "resources:\n  requests: {cpu: 500m}\n")
        root = folder / "apps" / name
        write(root / "base" / "app.yaml", application(name))
        write(root / "base" / "kustomization.yaml", "resources: [app.yaml]\n")
        for overlay in ("staging", "prod"):
            write(root / overlay / "patch.yaml", PATCH.replace("NAME", name))
            write(
                root / overlay / "kustomization.yaml",
                f"namespace: {overlay}\nresources: [../base]\npatches: [{{path: patch.yaml}}]\n",
            )


def commit(folder: Path) -> None:
    identity = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0")
    for words in (("init",), ("add", "-A"), ("commit", "--no-gpg-sign", "-m", "inputs")):
        subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True)
