# expect: The Rollout runs 10 pods of the Deployment's template, over the quota of 5 CPUs.
apiVersion: v1
kind: ResourceQuota
metadata: {name: q, namespace: mesh}
spec: {hard: {requests.cpu: 5}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: mesh}
spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: x, resources: {limits: {cpu: 1, memory: 1Gi}}}]}}}
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: api, namespace: mesh}
spec: {replicas: 10, workloadRef: {apiVersion: apps/v1, kind: Deployment, name: api}, strategy: {canary: {}}}
