apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: orders
  namespace: data
spec:
  instances: 3
  resources: {requests: {cpu: 2, memory: 1Gi}, limits: {cpu: 1, memory: 1Gi}}
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: stock
  namespace: data
spec:
  instances: 3
  postgresql: {parameters: {shared_buffers: 256MB}}
  resources: {requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 1, memory: 1024m}}
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: reports
  namespace: data
spec:
  instances: 1
  resources: {requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 0, memory: 1Gi}}
---
apiVersion: elasticsearch.k8s.elastic.co/v1
kind: Elasticsearch
metadata:
  name: logs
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
apiVersion: elasticsearch.k8s.elastic.co/v1
kind: Elasticsearch
metadata:
  name: search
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
          resources: {requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 1, memory: 1GB}}
---
apiVersion: kafka.strimzi.io/v1beta2
kind: Kafka
metadata:
  name: events
  namespace: data
spec:
  kafka:
    resources: {requests: {cpu: 2, memory: 1Gi}, limits: {cpu: 1, memory: 1Gi}}
  entityOperator:
    topicOperator:
      resources: {requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 1, memory: 1024m}}
---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaNodePool
metadata:
  name: brokers
  namespace: data
  labels: {strimzi.io/cluster: events}
spec:
  replicas: 3
---
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata:
  name: main
  namespace: data
spec:
  resources: {limits: {cpu: 1, memory: 1Gi}}
  containers:
  - name: config-reloader
    resources: {requests: {cpu: 2, memory: 1Gi}, limits: {cpu: 1, memory: 1Gi}}
---
apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: hello
  namespace: data
spec:
  template: {spec: {containers: [{image: example.com/app, resources: {requests: {cpu: 2, memory: 1Gi}, limits: {cpu: 1, memory: 1Gi}}}]}}
---
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata:
  name: train
  namespace: data
spec:
  tasks:
  - name: worker
    replicas: 2
    template: {spec: {containers: [{name: app, image: example.com/app, resources: {requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 1, memory: 1024m}}}]}}
---
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: ray
  namespace: data
spec:
  enableInTreeAutoscaling: true
  autoscalerOptions:
    resources: {requests: {cpu: 2, memory: 1Gi}, limits: {cpu: 1, memory: 1Gi}}
  headGroupSpec:
    template: {spec: {containers: [{name: app, image: example.com/app, resources: {limits: {cpu: 1, memory: 1Gi}}}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  namespace: data
spec:
  replicas: 0
  selector: {matchLabels: {app: api}}
  template: {spec: {containers: [{name: app, image: example.com/app, resources: {}}]}}
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: api
  namespace: data
spec:
  replicas: 2
  workloadRef: {apiVersion: apps/v1, kind: Deployment, name: api}
---
apiVersion: tekton.dev/v1
kind: Task
metadata:
  name: build
  namespace: data
spec:
  steps:
  - name: run
    computeResources: {requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 1, memory: 1024m}}
