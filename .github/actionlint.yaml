self-hosted-runner:
  labels: [gpu, mi250, mi300x] # In examples/workflows.
