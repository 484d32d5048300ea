apiVersion: v1
kind: Namespace
metadata:
  name: mesh-a
  labels:
    istio-injection: enabled
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: team, namespace: mesh-a}
spec:
  hard: {limits.memory: 16Gi}
