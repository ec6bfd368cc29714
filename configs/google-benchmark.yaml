# Measures a Google Benchmark program. Each benchmark becomes a metric, judged by its real time.
version: 1
budget: {reds: 3}
vars: {program: build/benchmarks}
base:
  build: cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build -j "$(nproc)"
tolerances:
  - {rate: 5%}
  - {match: {metric: "*threads:*"}, rate: 10%}
workloads:
  - name: benchmarks
    command: ["{program}", "--benchmark_out={scratch}/out.json", --benchmark_out_format=json]
    results: "{scratch}/out.json"
    profiler: none # Use rocprofv3 to see which kernels made a benchmark slower.
