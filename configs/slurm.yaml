# Eight ranks on one Slurm node. Start kernelgate inside `salloc`, so that both sides get the same
# node and no execution waits in the queue. The checkout and ~/.cache must be on a shared disk.
version: 1
targets:
  cluster: {} # The login node has no GPU to tell the target by.
base:
  build: [scripts/build.sh]
workloads:
  - name: train
    gpus: 8
    # --overlap lets the step that stops a hung workload start beside it.
    launcher: [srun, --overlap, --nodes=1, --ntasks=8, --kill-on-bad-exit]
    command: [build/train, --steps, "50"]
    rate: {regex: 'Rate: (\S+)', unit: samples/s}
    skip_iterations: 10
