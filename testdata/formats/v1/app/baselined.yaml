apiVersion: v1
kind: Pod
metadata:
  name: twice
  namespace: outlet
spec:
  containers:
    - name: app
      image: example.com/app:1
      resources: {limits: {cpu: 1, memory: 400m}}
---
apiVersion: v1
kind: Pod
metadata:
  name: twice
  namespace: outlet
spec:
  containers:
    - name: app
      image: example.com/app:1
      resources: {limits: {cpu: 1, memory: 400m}}
---
apiVersion: v1
kind: Pod
metadata:
  name: bare
spec:
  containers:
    - name: app
      image: example.com/app:1
      resources: {}
