#!/bin/sh
# Gates the demo model through a real Slurm, which the default tests don't have.
# usage: salloc tests/slurm.sh      After scripts/demo.sh, on a disk that the nodes share.
set -eu
build=$(cd "$(dirname "$0")/../${BUILD_DIR:-build}" && pwd)
export GIT_CEILING_DIRECTORIES="$build"
rm -rf "$build/slurm"
mkdir -p "$build/slurm/base" "$build/slurm/new"
cd "$build/slurm/new"
cat >kernelgate.yaml <<'END'
version: 1
defaults:
  launcher: [srun, --overlap, --ntasks=1]
  env: {OMP_NUM_THREADS: "1"}
tolerances: [{rate: 15%, kernel: 25%, impact: 3%}]
budget: {retries: 0}
workloads:
  - {name: convnet, profiler: onednn, command: [./model, "1"], rate: {regex: 'Rate: (\S+)'}}
  - {name: hang, profiler: none, rate: wall, timeout: 5s, command: 'echo $$ >pid; exec sleep 600'}
END
cp "$build/demo_model" ../base/model

exits_with() {
  expected=$1
  shift
  status=0
  "$build/kernelgate" check "$@" || status=$?
  case $expected in *$status*) ;; *) echo "check $* exited with $status" >&2 && exit 1 ;; esac
}

cp "$build/demo_model" model
exits_with "0 or 3" --only convnet --base-dir ../base
cp "$build/demo_model_plain" model
exits_with 1 --only convnet --base-dir ../base
exits_with 1 --only hang
srun --overlap --ntasks=1 test ! -e "/proc/$(cat pid)"
echo "Slurm: the unchanged build is not red, the slow one is, and a timeout leaves nothing running."
