# Measures a script that prints a table with one row for each shape, as CSV, Markdown or aligned text:
#
#   M,N,K,dtype,time_us,TFLOPS
#   16,4096,4096,fp8,12.5,42.9
version: 1
budget: {reds: 1}
vars: {script: benchmarks/gemm.py}
base:
  build: 'true' # Nothing to build for Python. Give the command that builds your kernels in place.
tolerances:
  - {rate: 10%} # A single small shape is noisy,
  - {match: {metric: geomean}, rate: 2%} # and the mean of all shapes is not.
workloads:
  - name: gemm
    command: [python3, "{script}"]
    results:
      keys: [M, N, K, dtype]
      values: {time_us: {unit: us, better: lower}}
    profiling: suspects # The rows decide, and the profiler then names the kernel.
