apiVersion: v2
name: admin
version: 1.0.0
