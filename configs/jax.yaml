# Measures examples/jax/mlp.py with JAX's own profiler, which works on any GPU.
version: 1
budget: {reds: 3}
workloads:
  - name: mlp
    matrix: {batch: [256, 4096]}
    command: [python3, examples/jax/mlp.py, --batch, "{batch}"]
    rate: {regex: 'Rate: (\S+)', unit: rows/s}
    profiler: files
    profiling: auto
    # XLA autotunes while it compiles. The compilation cache keeps each side's tuning results
    # until `prepare` runs again.
    prepare: [python3, examples/jax/mlp.py, --batch, "{batch}", --steps, "1"]
    env: {JAX_COMPILATION_CACHE_DIR: "{scratch}/xla", JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS: "0"}
