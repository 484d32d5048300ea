apiVersion: v1
kind: Node
metadata: {name: one}
status:
  capacity: {cpu: "2", memory: 8Gi}
  allocatable: {cpu: 1900m, memory: 7Gi}
