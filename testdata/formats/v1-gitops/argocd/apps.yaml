apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: sites, namespace: argocd}
spec:
  generators:
  - matrix:
      generators:
      - list: {elements: [{site: eu}, {site: us}]}
      - list: {elements: [{chart: web}, {chart: admin}]}
  template:
    metadata: {name: '{{chart}}-{{site}}'}
    spec:
      destination: {name: '{{site}}', namespace: sites}
      source:
        repoURL: https://git.example.com/shop.git
        path: 'charts/{{chart}}'
        helm:
          valueFiles: ['/sites/{{site}}.yaml']
