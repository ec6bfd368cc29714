# examples/pytorch/transformer.py. Choose with --tag: rocprofv3 on AMD, or PyTorch's own profiler on any GPU.
version: 1
defaults:
  command: [python3, examples/pytorch/transformer.py, --batch, "{batch}"]
  rate: {regex: 'Rate: (\S+)', unit: sequences/s}
  window: "region:step"
  profiling: separate # The model only profiles itself when it is given a folder.
  env: {TORCHINDUCTOR_CACHE_DIR: "{scratch}/inductor", TRITON_CACHE_DIR: "{scratch}/triton"}
workloads:
  - {name: transformer, tags: [rocprofv3], profiler: rocprofv3, matrix: {batch: [1, 32]}}
  - {name: transformer-torch, tags: [torch], profiler: files, matrix: {batch: [1, 32]}}
