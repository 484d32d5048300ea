apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec:
  path: ./apps
  sourceRef: {kind: GitRepository, name: flux-system}
  targetNamespace: shop
  namePrefix: prod-
  patches:
  - target: {kind: Deployment, name: worker}
    patch: |
      - {op: replace, path: /spec/template/spec/containers/0/resources/limits/memory, value: 512Mi}
  - target: {kind: Deployment, name: mailer}
    patch: |
      - {op: replace, path: /spec/template/spec/containers/0/resources/limits/memory, value: 1.3Gi}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: releases, namespace: flux-system}
spec:
  path: ./releases
  sourceRef: {kind: GitRepository, name: flux-system}
  targetNamespace: tools
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: policies, namespace: flux-system}
spec:
  path: ./policies
  sourceRef: {kind: GitRepository, name: flux-system}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: batch, namespace: flux-system}
spec:
  path: ./batch
  sourceRef: {kind: GitRepository, name: flux-system}
