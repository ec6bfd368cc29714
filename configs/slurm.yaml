# Measures eight ranks on one Slurm node. Start kernelgate inside `salloc`, so that both sides get
# the same node and no execution waits in the queue. The checkout and ~/.cache must be on a disk
# that the node can see.
version: 1
budget: {reds: 3}
targets:
  cluster: {} # The target is named here because the login node has no GPU to detect.
base:
  build: [scripts/build.sh]
workloads:
  - name: train
    gpus: 8
    # kernelgate stops a hung workload with a second srun, which needs --overlap to start.
    launcher: [srun, --overlap, --nodes=1, --ntasks=8, --kill-on-bad-exit]
    command: [build/train, --steps, "50"]
    rate: {regex: 'Rate: (\S+)', unit: samples/s}
    profiling: auto
    skip_iterations: 10
