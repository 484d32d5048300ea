version: 1
select: [wrong-unit, missing-requests, missing-memory-limit, unused-suppression]
extend-select: [cpu-limit-set]
ignore: [missing-memory-limit]
rules:
  missing-requests: error
  fractional-bytes: off
  init-container-dominates: {level: warning, ratio: 3, min-millicores: 250, min-mebibytes: 256}
  heap-too-large: {heap-percent: 80, headroom-mib: 512}
  cpu-throttling: {threads-per-core: 8, throttled-percent: 10}
  under-provisioned: {limit-percent: 80, request-percent: 150}
  over-provisioned: {times: 2.5}
  high-overcommit: {cpu-ratio: 5, memory-ratio: 2}
fail-on: error
baseline: baseline.json
exclude: [vendor/]
overrides:
  - paths: [app/]
    namespaces: [outlet]
    kinds: [Pod]
    labels: {tier: db}
    priority-classes: [critical]
    select: [wrong-unit]
    extend-select: [not-guaranteed]
    ignore: [cpu-limit-set]
    rules: {wrong-unit: note}
namespace: outlet
environments:
  prod:
    paths: [app/]
    overlays: [overlay]
    charts:
      - {chart: chart, values: [chart/values.yaml], set: [replicas=2], release-name: till}
    namespace: outlet-prod
    node: general
context: [cluster]
nodes:
  general:
    cpu: 4
    memory: 16Gi
    platform: gke
    max-pods: 64
    reserved-cpu: 100m
    reserved-memory: 1Gi
    labels: {pool: general}
  real: {file: cluster/node.yaml}
node-count: 3
workload-kinds:
  - group: example.com
    kind: Farm
    templates:
      - {path: spec.template, replicas: spec.size, max-replicas: spec.maxSize, per-node: true}
cgroup: {period: 50000, weight-conversion: linear}
kubernetes-version: "1.33"
