# expect: No findings. Istio merges a container named istio-proxy with image auto over its own, which has requests.
apiVersion: v1
kind: Namespace
metadata: {name: mesh, labels: {istio-injection: enabled}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: mesh}
spec:
  selector: {matchLabels: {a: b}}
  template:
    metadata: {labels: {a: b}}
    spec:
      containers:
      - {name: app, image: x, resources: {requests: {cpu: 500m, memory: 512Mi}, limits: {memory: 512Mi}}}
      - {name: istio-proxy, image: auto, lifecycle: {preStop: {exec: {command: [sleep, "10"]}}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: api, namespace: mesh}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}, maxReplicas: 5}
