# Fits, but the quota has no room for the third pod that a rollout starts with.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: search
  namespace: market
spec:
  replicas: 2
  selector:
    matchLabels: {app: search}
  template:
    metadata:
      labels: {app: search}
    spec:
      containers:
        - name: search
          image: example.com/shop/search:1.0
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 2Gi}
