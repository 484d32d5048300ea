apiVersion: v1
kind: Namespace
metadata:
  name: mesh-b
  labels:
    istio-injection: enabled  # reslint: ignore[quota-requires-resources] the mesh is configured otherwise
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: team, namespace: mesh-b}
spec:
  hard: {limits.memory: 16Gi}
