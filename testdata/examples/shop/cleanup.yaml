# Runs now and then, with the LimitRange's defaults.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: cleanup
  namespace: market
spec:
  schedule: "0 3 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: cleanup
              image: example.com/shop/cleanup:1.0
