# expect: A warning at the command. Without --concurrency, Celery forks one process for each core of the node, whatever the limit of 1 CPU, and on a large node they overrun 1Gi.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tasks
  namespace: r64
spec:
  selector:
    matchLabels: {app: tasks}
  template:
    metadata:
      labels: {app: tasks}
    spec:
      containers:
        - name: app
          image: example.com/tasks:1
          command: [celery, --app, mesh, worker]
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {cpu: 1, memory: 1Gi}
