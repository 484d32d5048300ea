apiVersion: v1
kind: Pod
metadata:
  name: ledger
spec:
  containers:
  - name: app
    image: example.com/ledger:1.0
    command: [sh, -c, exec java $JAVA_OPTS -jar ledger.jar]
    env:
    - name: LIMIT
      valueFrom:
        resourceFieldRef: {resource: limits.memory, divisor: 1Mi}
    - name: JAVA_OPTS
      value: -Xms256m -Xmx$(LIMIT)m
    resources:
      requests: {cpu: 500m, memory: 1Gi}
      limits: {memory: 1Gi}
