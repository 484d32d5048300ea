apiVersion: apps/v1
kind: Deployment
metadata: {name: "{{ .Release.Name }}"}
spec:
  template:
    spec:
      containers:
      - name: app
        image: example.com/app:1
        resources: {{ toJson .Values.resources }}
