apiVersion: v1
kind: Pod
metadata:
  name: api
spec:
  containers:
    - name: app
      image: example.com/app:1.0
      resources:
        requests: {cpu: 100m, memory: 400m}
        limits: {memory: 512Mi}
