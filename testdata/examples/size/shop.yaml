apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  namespace: size-demo
spec:
  replicas: 2
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      containers:
      - name: app
        image: example.com/api:1.0
        resources:
          requests:
            cpu: "1"  # a guess from the first week
            memory: 1Gi
          limits:
            memory: 2Gi
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: api
  namespace: size-demo
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}
  minReplicas: 2
  maxReplicas: 6
  metrics:
  - type: Resource
    resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: search
  namespace: size-demo
spec:
  selector:
    matchLabels: {app: search}
  template:
    metadata:
      labels: {app: search}
    spec:
      containers:
      - name: index
        image: example.com/search:1.0
        command: [java, -Xmx1g, -jar, search.jar]
        resources:
          limits:
            memory: 1536Mi
