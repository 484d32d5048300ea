apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: default}
spec:
  template:
    spec:
      containers:
      - name: app
        image: example.com/app:1
