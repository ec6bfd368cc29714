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
commit: d89ab24e868d2994b42bffac2ee123f98fa61e21
dirty: false
date: "2026-12-25"
outcome: ok
executions: 20
disturbed: 0
seconds: 3
metrics:
  - {name: attribute_regions/overlap/100000, unit: ns, better: lower, value: 86231777, noise: 0.078}
  - {name: attribute_regions/launch/100000, unit: ns, better: lower, value: 43034425, noise: 0.087}
