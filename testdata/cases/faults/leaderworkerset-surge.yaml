# expect: An update starts a second group of 4 pods first, which the quota refuses.
apiVersion: v1
kind: ResourceQuota
metadata: {name: q, namespace: mesh}
spec: {hard: {requests.cpu: 5}}
---
apiVersion: leaderworkerset.x-k8s.io/v1
kind: LeaderWorkerSet
metadata: {name: l, namespace: mesh}
spec:
  replicas: 1
  rolloutStrategy: {type: RollingUpdate, rollingUpdateConfiguration: {maxSurge: 1, maxUnavailable: 0}}
  leaderWorkerTemplate: {size: 4, workerTemplate: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: x, resources: {limits: {cpu: 1, memory: 1Gi}}}]}}}
