# Measures a vLLM server on eight GPUs, in a container. Use this suite in a checkout of vLLM whose
# extensions are built in place.
version: 1
vars: {image: null, model: null, models: /data/models}
# The container needs the cache folder, which holds the base builds. Every folder is mounted at the
# same path as on the host, so the launcher needs no `paths`.
# The devices' groups are given by number, because the image's `render` is not the host's. PyTorch
# needs USER for a user id that the image lacks.
setup: >-
  cache="${KERNELGATE_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/kernelgate}" && mkdir -p "$cache" &&
  { docker rm --force kernelgate-vllm || true; } &&
  docker run --detach --init --name kernelgate-vllm --network host --ipc host
  --device /dev/kfd --device /dev/dri --user "$(id -u):$(id -g)" --env USER=kernelgate --env HOME=/tmp
  $(stat -c '--group-add %g' /dev/kfd /dev/dri/renderD* | sort -u)
  --volume {root}:{root} --volume {models}:{models} --volume "$cache:$cache"
  --entrypoint sleep {image} infinity
teardown: [docker, rm, --force, kernelgate-vllm]
base:
  build: [docker, exec, --workdir, "{root}", kernelgate-vllm, python3, setup.py, build_ext, --inplace]
budget: {rounds: 10, reds: 1}
workloads:
  - name: serve
    matrix: {concurrency: [8, 64]}
    gpus: 8
    profiling: auto
    launcher:
      command: [docker, exec, kernelgate-vllm]
      runs: [server, command]
    env:
      PYTHONPATH: "{root}"
      HOME: "{scratch}" # Compilers write their caches under HOME.
      USER: kernelgate
      VLLM_WORKER_MULTIPROC_METHOD: spawn # A forked worker would write no capture.
      # This and --shutdown-timeout give the workers time to write their captures.
      VLLM_WORKER_SHUTDOWN_TIMEOUT_SECONDS: "300"
    profiler_args: [--disable-signal-handlers] # From ROCm 7.0 on.
    server:
      command: [vllm, serve, "{models}/{model}", --tensor-parallel-size, "8", --port, "{port}",
                --no-enable-prefix-caching, --shutdown-timeout, "300"]
      ready: {url: "http://127.0.0.1:{port}/health", timeout: 30m}
      stop_grace: 12m # For the first half, vLLM stops its workers undisturbed.
      shared: true
    command: [vllm, bench, serve, --model, "{models}/{model}", --port, "{port}", --dataset-name, random,
              --random-input-len, "1024", --random-output-len, "256", --ignore-eos, --num-prompts, "256",
              --max-concurrency, "{concurrency}", --save-result, --result-filename, "{scratch}/result.json"]
    results: "{scratch}/result.json"
    rate: {json: /output_throughput, unit: tokens/s}
    metrics:
      first_token: {json: /median_ttft_ms, unit: ms}
      completed: {json: /completed}
      output_tokens: {json: /total_output_tokens}
    require: [completed == 256]
    per: output_tokens
tolerances:
  - {match: {metric: first_token}, rate: 10%}
