# A kernelgate baseline, written by `kernelgate baseline update`.
version: 1
id: regions
name: regions
gate: true
definition:
  command: "build/benchmarks --benchmark_format=json '--benchmark_filter=attribute_regions/.*/100000$'"
  profiler: none
  results: stdout
target: cpu
commit: "594a2c9b0ac5d94d46c553f8e295c37bd7aa06ce"
dirty: true
date: "2026-12-25"
outcome: ok
executions: 5
disturbed: 0
seconds: 3
metrics:
  - {name: attribute_regions/overlap/100000, unit: ns, better: lower, value: 114938840, noise: 0.016}
  - {name: attribute_regions/launch/100000, unit: ns, better: lower, value: 56044065, noise: 0.018}
