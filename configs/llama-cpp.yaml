# Measures llama-bench. Use this suite in a checkout of llama.cpp. Prompt processing and generation
# are separate workloads, so that their kernels are reported separately.
version: 1
budget: {reds: 3}
vars: {model: /data/models/model.gguf}
base:
  build: cmake -B build -DGGML_HIP=ON -DCMAKE_BUILD_TYPE=Release && cmake --build build -j "$(nproc)" -t llama-bench
defaults:
  results: stdout
workloads:
  - name: prompt
    command: [build/bin/llama-bench, -m, "{model}", -p, "512", -n, "0", -o, json]
  - name: generation
    matrix: {depth: [0, 4096]}
    command: [build/bin/llama-bench, -m, "{model}", -p, "0", -n, "128", -d, "{depth}", -o, json]
