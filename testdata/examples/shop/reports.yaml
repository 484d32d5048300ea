# Refused: its memory limit is above the LimitRange's maximum.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: reports
  namespace: market
spec:
  replicas: 1
  selector:
    matchLabels: {app: reports}
  template:
    metadata:
      labels: {app: reports}
    spec:
      containers:
        - name: reports
          image: example.com/shop/reports:1.0
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 4Gi}
