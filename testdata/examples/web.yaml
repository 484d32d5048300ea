apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  initContainers:
    - name: migrate
      image: example.com/migrate:1
      resources:
        limits: {cpu: 750m, memory: 400Mi}
  containers:
    - name: app
      image: example.com/web:1
      resources:
        requests: {cpu: 200m, memory: 250Mi}
        limits: {cpu: 250m, memory: 400Mi}
