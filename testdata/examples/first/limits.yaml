apiVersion: v1
kind: LimitRange
metadata: {name: defaults, namespace: store}
spec:
  limits:
    - type: Container
      default: {cpu: 250m}
