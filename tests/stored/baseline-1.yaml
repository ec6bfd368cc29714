# A kernelgate baseline, written by `kernelgate baseline update`.
version: 1
id: model/batch=8
name: model
params: {batch: "8"}
batch: "8"
gate: true
definition:
  command: "cat rate.txt"
  profiler: rocprofv3
  window: steady
target: gfx942
commit: f1ccd602ced8d91a3d316c4323669957c609cd1d
dirty: false
date: "2026-12-25"
gpu: {arch: gfx942, name: "device 0x74a1"}
devices:
  - {arch: gfx942, name: "Test GPU"}
performance_level: auto
outcome: ok
accuracy: ok
executions: 3
disturbed: 0
seconds: 1
metrics:
  - {name: rate, unit: "", better: higher, value: 3166.53, noise: 0}
windowed:
  window: steady
  iterations: 6
  noise: 0
  copy_ns: 0
  busy_ns: 69000
  wall_ns: 69183.3
  kernels:
    - name: add
      ns: 9000
      calls: 1
      noise: 0
      resources: {vgprs: 32, accum_vgprs: 0, sgprs: 48, lds_bytes: 512, scratch_bytes: 0}
      shapes:
        - {grid: [1024, 1, 1], workgroup: [256, 1, 1], calls: 1, ns: 9000}
    - name: "void gemm<float, 64>(int)"
      ns: 60000
      calls: 1
      noise: 0
      resources: {vgprs: 32, accum_vgprs: 0, sgprs: 48, lds_bytes: 512, scratch_bytes: 0}
      shapes:
        - {grid: [1024, 1, 1], workgroup: [256, 1, 1], calls: 1, ns: 60000}
  regions:
    - {name: "step #", label: "step #", kernel_ns: 9000, wall_ns: 9018.33, noise: 0}
whole:
  window: all
  noise: 0
  copy_ns: 0
  busy_ns: 414000
  wall_ns: 415100
  kernels:
    - name: add
      ns: 54000
      calls: 6
      noise: 0
      resources: {vgprs: 32, accum_vgprs: 0, sgprs: 48, lds_bytes: 512, scratch_bytes: 0}
      shapes:
        - {grid: [1024, 1, 1], workgroup: [256, 1, 1], calls: 6, ns: 54000}
    - name: "void gemm<float, 64>(int)"
      ns: 360000
      calls: 6
      noise: 0
      resources: {vgprs: 32, accum_vgprs: 0, sgprs: 48, lds_bytes: 512, scratch_bytes: 0}
      shapes:
        - {grid: [1024, 1, 1], workgroup: [256, 1, 1], calls: 6, ns: 360000}
  regions:
    - {name: "step #", label: "step #", kernel_ns: 54000, wall_ns: 54120, noise: 0}
