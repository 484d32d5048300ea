apiVersion: apps/v1
kind: Deployment
metadata: {name: gate, namespace: mesh-a}
spec:
  template:
    metadata:
      annotations:
        sidecar.istio.io/proxyMemory: 64Mi
    spec:
      containers:
      - name: app
        image: example.com/gate:1
        resources:
          limits: {cpu: 1, memory: 256Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: gate, namespace: mesh-a}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: gate}
  maxReplicas: 5
