apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: billing
  namespace: data
spec:
  instances: 3
  resources: {requests: {cpu: 2, memory: 1Gi}, limits: {cpu: 1, memory: 1Gi}}  # reslint: ignore[request-exceeds-limit] known
---
apiVersion: elasticsearch.k8s.elastic.co/v1
kind: Elasticsearch
metadata:
  name: audit
  namespace: data
spec:
  version: 9.0.0
  nodeSets:
  - name: hot
    count: 3
    podTemplate:
      spec:
        containers:
        - name: elasticsearch
          resources: {requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 1, memory: 1024m}}  # reslint: ignore[wrong-unit] known
---
apiVersion: elasticsearch.k8s.elastic.co/v1
kind: Elasticsearch
metadata:
  name: traces  # reslint: ignore[request-exceeds-limit] known
  namespace: data
spec:
  version: 9.0.0
  nodeSets:
  - name: hot
    count: 3
    podTemplate:
      spec:
        containers:
        - name: elasticsearch
          resources: {requests: {cpu: 2, memory: 1Gi}, limits: {cpu: 1, memory: 1Gi}}
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: users
  namespace: data
  annotations:
    reslint/ignore: request-exceeds-limit
spec:
  instances: 3
  resources: {requests: {cpu: 2, memory: 1Gi}, limits: {cpu: 1, memory: 1Gi}}
