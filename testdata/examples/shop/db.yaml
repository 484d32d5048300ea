# Its limits are copied to its requests, so it is Guaranteed.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
  namespace: market
spec:
  replicas: 1
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
    spec:
      containers:
        - name: db
          image: example.com/shop/db:1.0
          resources:
            limits: {cpu: "2", memory: 2Gi}
