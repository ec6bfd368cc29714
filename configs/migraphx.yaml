# Measures the 42 rows of MIGraphX's performance table. Use this suite in a checkout of MIGraphX,
# with each model at {models}/NAME.onnx or {models}/NAME.pb. Models are compiled in `prepare`, so
# that the kernels that tuning launches stay out of the measured trace.
version: 1
budget: {reds: 3}
vars: {models: /data/models}
base:
  ref: develop
  build: rbuild build -d depend -B build -DGPU_TARGETS="$(rocm_agent_enumerator | grep -v gfx000 | head -1)"
defaults:
  profiling: auto
  env:
    PYTHONPATH: "{root}/build/lib"
    SUFFIX: onnx
    FORMAT: --onnx
    PRECISION: ""
    TOLERANCE: "0.001"
    SHAPES: "" # For inputs whose shape the model leaves open: "NAME:DIM,DIM NAME:DIM".
  # The driver would fill integer inputs with huge numbers, for which a gather does no work.
  prepare: >-
    build/bin/migraphx-driver compile {models}/{model}.$SUFFIX $FORMAT --gpu --batch {batch} $PRECISION
    $(echo "$SHAPES" | sed -E 's/([^ ]+):/--input-dim @\1 /g; s/,/ /g') --binary -o {scratch}/model.mxr &&
    build/bin/migraphx-driver params --migraphx {scratch}/model.mxr >{scratch}/inputs &&
    sed -nE 's/^([^ #]+): u?int(32|64)_type.*/--fill1 \1/p' {scratch}/inputs >{scratch}/fill
  command: >-
    exec build/bin/migraphx-driver perf --migraphx {scratch}/model.mxr --batch {batch} $(cat {scratch}/fill)
  rate: migraphx
  accuracy:
    command: >-
      python3 tools/accuracy/accuracy_checker.py $FORMAT {models}/{model}.$SUFFIX --fill1 --batch {batch}
      --verbose $PRECISION --tolerance $TOLERANCE $(echo "$SHAPES" | sed -E 's/[^ ]+/--input-dim &/g')
    pass: "^PASSED"
    fail: "^FAILED"
tolerances:
  - {match: {kernel: "__amd_rocclr_*"}, ignore: true}
workloads:
  - name: onnx
    tags: [pr]
    include:
      - {model: torchvision-resnet50, batch: 64}
      - {model: torchvision-densenet121, batch: 32}
      - {model: torchvision-inceptionv3, batch: 32}
      - {model: cadene-inceptionv4, batch: 16}
      - {model: cadene-resnext64x4, batch: 16}
      - {model: bert-mrpc-onnx, batch: 8}
      - {model: torchvision-resnet50, batch: 1}
      - {model: cadene-dpn92, batch: 1}
      - {model: cadene-resnext101, batch: 1}
      - {model: yolov5s, batch: 1}
      - {model: pytorch-examples-wlang-gru, batch: 1}
      - {model: pytorch-examples-wlang-lstm, batch: 1}
      - {model: dlrm-criteoterabyte, batch: 1}
      - {model: agentmodel, batch: 1}
      - {model: whisper-tiny-encoder, batch: 1}
      - {model: whisper-tiny-decoder, batch: 1}

  - name: onnx
    tags: [pr]
    env: {SHAPES: "inputs:{batch},1920,1080,8"}
    include:
      - {model: onnx-taau-downsample, batch: 1}

  - name: large
    tags: [nightly]
    timeout: 1h
    matrix:
      model: [tinyllama, vicuna-fastchat, llama2_7b, qwen1.5-7b, phi3-3.8b, llama3-8b, mistral-7b,
              whisper-large-encoder, whisper-large-decoder, FLUX.1-schnell]
      batch: [1]

  - name: fp16
    tags: [pr]
    env: &fp16 {PRECISION: --fp16, TOLERANCE: "0.04"}
    include:
      - {model: torchvision-resnet50, batch: 64}
      - {model: torchvision-densenet121, batch: 32}
      - {model: torchvision-inceptionv3, batch: 32}
      - {model: unet, batch: 2}
      - {model: resnet50v1, batch: 1}
      - {model: dlrm-criteoterabyte, batch: 1}

  - name: fp16
    tags: [pr]
    env: {<<: *fp16, SHAPES: "input_ids:{batch},384"}
    include:
      - {model: bert_base_cased, batch: 64}
      - {model: bert_large_uncased, batch: 32}
      - {model: distilgpt2, batch: 16}
      - {model: bert_large, batch: 1}

  - name: int8 # MIGraphX has no accuracy check for int8 models.
    tags: [pr]
    env: {PRECISION: --int8}
    accuracy: null
    include:
      - {model: resnet50v1, batch: 1}

  - name: tf
    tags: [pr]
    env: {SUFFIX: pb, FORMAT: --tf}
    include:
      - {model: slim-mobilenet, batch: 64}
      - {model: slim-nasnetalarge, batch: 64}
      - {model: slim-resnet50v2, batch: 64}
      - {model: bert-mrpc-tf, batch: 1}
