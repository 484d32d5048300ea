apiVersion: v1
kind: LimitRange
metadata: {name: ceiling, namespace: batch}
spec:
  limits:
  - {type: Container, max: {memory: 1Gi}}
