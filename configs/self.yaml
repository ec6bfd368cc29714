# kernelgate's own benchmarks: against a build of the base in CI, and else against baselines/.
version: 1
base:
  build: [scripts/build.sh, -DKERNELGATE_TESTS=ON]
  when: always # Hosted runners differ from one job to the next.
tolerances:
  - {rate: 15%}
defaults:
  profiler: none
  results: stdout
workloads:
  - name: reading
    command: [build/benchmarks, --benchmark_format=json, --benchmark_filter=summarize_capture]
  - name: regions
    command: [build/benchmarks, --benchmark_format=json, "--benchmark_filter=attribute_regions/.*/100000$"]
