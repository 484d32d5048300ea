apiVersion: apps/v1
kind: Deployment
metadata: {name: report, namespace: batch}
spec:
  template:
    spec:
      containers:
      - name: app
        image: example.com/app:1
        resources:
          requests: {cpu: 100m, memory: 2Gi}
          limits: {memory: 2Gi}
