apiVersion: v1
kind: Pod
metadata:
  name: limited
spec:
  containers:
  - name: app
    image: example.com/limited:1.0
    resources:
      requests: {cpu: 500m, memory: 256Mi}
      limits: {cpu: 500m, memory: 256Mi}
---
apiVersion: v1
kind: Pod
metadata:
  name: unlimited
spec:
  containers:
  - name: app
    image: example.com/unlimited:1.0
    resources:
      requests: {cpu: 1, memory: 256Mi}
      limits: {memory: 256Mi}
---
apiVersion: v1
kind: Pod
metadata:
  name: scavenger
spec:
  containers:
  - name: app
    image: example.com/scavenger:1.0
