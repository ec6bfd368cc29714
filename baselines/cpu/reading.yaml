# A kernelgate baseline, written by `kernelgate baseline update`.
version: 1
id: reading
name: reading
gate: true
definition:
  command: "build/benchmarks --benchmark_format=json --benchmark_filter=summarize_capture"
  profiler: none
  results: stdout
target: cpu
commit: "594a2c9b0ac5d94d46c553f8e295c37bd7aa06ce"
dirty: true
date: "2026-12-25"
outcome: ok
executions: 5
disturbed: 0
seconds: 8
metrics:
  - {name: summarize_capture/csv/200000/real_time, unit: ns, better: lower, value: 52340738, noise: 0.039}
  - {name: summarize_capture/rocpd/200000/real_time, unit: ns, better: lower, value: 109076226, noise: 0.06}
  - {name: summarize_capture/json/200000/real_time, unit: ns, better: lower, value: 426021910, noise: 0.073}
  - {name: summarize_capture/chrome/200000/real_time, unit: ns, better: lower, value: 1287590813, noise: 0.095}
