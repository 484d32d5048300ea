# expect: No findings. train starts when prep is complete, so only 4 pods run at once.
apiVersion: v1
kind: ResourceQuota
metadata: {name: q, namespace: mesh}
spec: {hard: {requests.cpu: 5}}
---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata: {name: j, namespace: mesh}
spec:
  replicatedJobs:
  - {name: prep, replicas: 4, template: {spec: {template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: x, resources: {limits: {cpu: 1, memory: 1Gi}}}]}}}}}
  - {name: train, replicas: 4, dependsOn: [{name: prep, status: Complete}], template: {spec: {template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: x, resources: {limits: {cpu: 1, memory: 1Gi}}}]}}}}}
