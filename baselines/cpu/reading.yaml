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
commit: d89ab24e868d2994b42bffac2ee123f98fa61e21
dirty: false
date: "2026-12-25"
outcome: ok
executions: 20
disturbed: 0
seconds: 7
metrics:
  - {name: summarize_capture/csv/200000/real_time, unit: ns, better: lower, value: 43058375, noise: 0.15}
  - {name: summarize_capture/rocpd/200000/real_time, unit: ns, better: lower, value: 86092420, noise: 0.097}
  - {name: summarize_capture/json/200000/real_time, unit: ns, better: lower, value: 308218954, noise: 0.13}
  - {name: summarize_capture/chrome/200000/real_time, unit: ns, better: lower, value: 894482900, noise: 0.11}
