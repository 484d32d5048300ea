apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: proxy
  annotations:
    reslint/ignore: invalid-quantity
spec:
  chart:
    spec:
      chart: cache
      sourceRef: {kind: HelmRepository, name: example, namespace: flux-system}
  values:
    resources:
      limits: {memory: 1GB}
