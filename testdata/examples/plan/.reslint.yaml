nodes:
  general: {instance-type: m6i.xlarge, zones: [a, b, c], max-count: 8, price: 0.192}
