# Measures examples/pytorch/transformer.py. Choose the profiler with a tag: `--tag rocprofv3` on an
# AMD GPU, or `--tag torch` for PyTorch's own profiler on any GPU.
version: 1
budget: {reds: 3}
defaults:
  command: [python3, examples/pytorch/transformer.py, --batch, "{batch}"]
  rate: {regex: 'Rate: (\S+)', unit: sequences/s}
  window: "region:step"
  profiling: auto # The script profiles itself only when $KERNELGATE_CAPTURE_DIR is set.
  env: {TORCHINDUCTOR_CACHE_DIR: "{scratch}/inductor", TRITON_CACHE_DIR: "{scratch}/triton"}
workloads:
  - {name: transformer, tags: [rocprofv3], profiler: rocprofv3, matrix: {batch: [1, 32]}}
  - {name: transformer-torch, tags: [torch], profiler: files, matrix: {batch: [1, 32]}}
