apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: shop}
spec:
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: DoNotSchedule
        labelSelector:
          matchLabels: {app: api}
      containers:
      - name: app
        image: example.com/api:1.0
        resources:
          requests: {cpu: 1, memory: 1Gi}
          limits: {memory: 1Gi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: api, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}
  minReplicas: 6
  maxReplicas: 16
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: search, namespace: search}
spec:
  replicas: 3
  selector:
    matchLabels: {app: search}
  template:
    metadata:
      labels: {app: search}
    spec:
      containers:
      - name: app
        image: example.com/search:1.0
        resources:
          requests: {cpu: 1500m, memory: 6Gi}
          limits: {memory: 6Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker, namespace: shop}
spec:
  replicas: 4
  selector:
    matchLabels: {app: worker}
  template:
    metadata:
      labels: {app: worker}
    spec:
      containers:
      - name: app
        image: example.com/worker:1.0
        resources:
          requests: {cpu: 500m, memory: 512Mi}
          limits: {memory: 512Mi}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: logs, namespace: system}
spec:
  selector:
    matchLabels: {app: logs}
  template:
    metadata:
      labels: {app: logs}
    spec:
      containers:
      - name: app
        image: example.com/logs:1.0
        resources:
          requests: {cpu: 200m, memory: 256Mi}
          limits: {memory: 256Mi}
