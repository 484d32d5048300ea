# reslint: ignore[invalid-quantity] a file, from its top

apiVersion: v1
kind: Pod
metadata:
  name: top
spec:
  containers:
    - name: app
      image: example.com/app:1
      resources: {limits: {cpu: 1, memory: 1GB}}
---
apiVersion: v1
kind: Pod
metadata:
  name: line
spec:
  containers:
    - name: app
      image: example.com/app:1
      resources: {limits: {cpu: 1, memory: 400m}}  # reslint: ignore[wrong-unit] a line
---
apiVersion: v1
kind: Pod
metadata:
  name: above
spec:
  containers:
    - name: app
      image: example.com/app:1
      # reslint: ignore[wrong-unit]
      resources: {limits: {cpu: 1, memory: 400m}}
---
apiVersion: v1
kind: Pod
metadata:
  name: container
spec:
  containers:
    - name: app  # reslint: ignore[wrong-unit] a container
      image: example.com/app:1
      resources: {limits: {cpu: 1, memory: 400m}}
---
# reslint: ignore[wrong-unit, missing-requests] an object
apiVersion: v1
kind: Pod
metadata:
  name: object
spec:
  containers:
    - name: app
      image: example.com/app:1
      resources: {limits: {cpu: 1, memory: 400m}}
    - {name: proxy, image: example.com/proxy:1}
---
apiVersion: v1
kind: Pod
metadata:
  name: annotated
  annotations: {reslint/ignore: wrong-unit an object}
spec:
  containers:
    - name: app
      image: example.com/app:1
      resources: {limits: {cpu: 1, memory: 400m}}
---
apiVersion: v1
kind: Pod
metadata:
  name: annotated-container
  annotations: {reslint/ignore.app: '[wrong-unit] a container'}
spec:
  containers:
    - name: app
      image: example.com/app:1
      resources: {limits: {cpu: 1, memory: 400m}}
---
apiVersion: v1
kind: Pod
metadata:
  name: anywhere
spec:
  containers:
    - name: app
      image: example.com/app:1
      resources: {limits: {cpu: 1, memory: 1.1Gi}}
# reslint: ignore-file[fractional-bytes] a file, from anywhere
