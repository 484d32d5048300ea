apiVersion: v1
kind: LimitRange
metadata:
  name: defaults
  namespace: market
spec:
  limits:
    - type: Container
      defaultRequest: {cpu: 100m, memory: 128Mi}
      default: {memory: 256Mi}
      max: {memory: 2Gi}
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: compute
  namespace: market
spec:
  hard:
    requests.cpu: "8"
    requests.memory: 16Gi
    limits.memory: 24Gi
    pods: "50"
