# expect: No findings. A suspended JobSet has no pods.
apiVersion: v1
kind: ResourceQuota
metadata: {name: q, namespace: mesh}
spec: {hard: {requests.cpu: 5}}
---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata: {name: j, namespace: mesh}
spec:
  suspend: true
  replicatedJobs:
  - {name: w, replicas: 8, template: {spec: {template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: x, resources: {limits: {cpu: 1, memory: 1Gi}}}]}}}}}
