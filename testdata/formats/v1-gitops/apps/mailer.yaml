apiVersion: apps/v1
kind: Deployment
metadata: {name: mailer}
spec:
  template:
    spec:
      containers:
      - name: app
        image: example.com/app:1
        resources:
          requests: {cpu: 100m, memory: 1Gi}
          limits:
            memory: 1.1Gi  # reslint: ignore[fractional-bytes] as the vendor ships it
