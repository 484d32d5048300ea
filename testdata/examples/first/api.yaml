apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: store}
spec:
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      containers:
        - name: app
          image: example.com/api:1
          resources:
            requests:
              cpu: 900m
              memory: 256Mi
            limits:
              memory: 256Mi
