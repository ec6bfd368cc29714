# The suite behind scripts/demo.sh: a convolutional network on oneDNN, which needs no GPU.
version: 1
budget: {reds: 3}
defaults:
  profiling: auto
  profiler: onednn
  timeout: 2m
  env: {OMP_NUM_THREADS: "1"}
tolerances:
  # A shared CPU is far noisier than a GPU, so these tolerances are wider than the defaults.
  - {rate: 15%, kernel: 25%, impact: 3%}
workloads:
  - name: convnet
    matrix: {batch: [1, 4]}
    command: ["{root}/model", "{batch}"]
    rate: {regex: 'Rate: (\S+)', unit: images/s}
