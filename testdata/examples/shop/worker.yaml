# Sets nothing, and gets the LimitRange's defaults.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
  namespace: market
spec:
  replicas: 2
  selector:
    matchLabels: {app: worker}
  template:
    metadata:
      labels: {app: worker}
    spec:
      containers:
        - name: worker
          image: example.com/shop/worker:1.0
