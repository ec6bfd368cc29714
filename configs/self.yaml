# Measures kernelgate's own benchmarks. CI compares them with a build of the base commit. Without a
# base build, they are compared with baselines/.
version: 1
budget: {reds: 3}
base:
  build: [scripts/build.sh, -DKERNELGATE_TESTS=ON]
  when: always # The speed of hosted runners differs from one job to the next.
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
