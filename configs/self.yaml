# kernelgate's own benchmarks, against a build of the base.
version: 1
base:
  build: [scripts/build.sh, -DKERNELGATE_TESTS=ON]
  when: always # Hosted runners differ from one job to the next.
tolerances:
  - {rate: 10%}
workloads:
  - name: regions
    matrix: {method: [overlap, launch]}
    profiler: none
    command: [build/benchmarks, "--benchmark_filter=attribute_regions/{method}/100000$"]
    rate: {regex: '(\S+) ms +\d+$', unit: ms}
