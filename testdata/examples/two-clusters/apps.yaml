apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: shop
spec:
  generators:
    - matrix:
        generators:
          - list:
              elements: [{cluster: eu}, {cluster: us}]
          - list:
              elements:
                - {app: api, path: api}
                - {app: quota, path: 'quota/{{cluster}}'}
  template:
    metadata:
      name: '{{app}}-{{cluster}}'
    spec:
      project: default
      destination: {name: '{{cluster}}', namespace: sales}
      source: {repoURL: 'https://git.example.com/shop/deploy.git', path: '{{path}}'}
