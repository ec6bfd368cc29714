#!/bin/sh
# Counts the verdicts of repeated paired checks of the demo model: unchanged and slow, each on the
# machine as it is and beside a bursty load. Run scripts/demo.sh first.
# usage: scripts/demo_trials.sh [CHECKS]      of each of the four kinds
set -eu
cd "$(dirname "$0")/.."

build=$(cd "${BUILD_DIR:-build}" && pwd)
export GIT_CEILING_DIRECTORIES="$build"
cd "$build/demo/change"

bursts() {
  while true; do
    seconds=$(shuf -n1 -e 0.1 0.3 1 2)
    for _ in $(seq $((2 * $(nproc)))); do timeout "$seconds" sh -c 'while :; do :; done' & done
    wait
    sleep "$(shuf -n1 -e 0.1 0.3 1 2)"
  done
}

count() {
  for model in demo_model demo_model_plain; do
    cp "$build/$model" model
    for _ in $(seq "$checks"); do
      # With no baselines, everything is paired with the base.
      "$build/kernelgate" check --base-dir ../base --baselines none --out ../trial 2>/dev/null |
        sed -n "1s/.*kernelgate: \([a-z]*\).*/$1, $model: \1/p"
    done | sort | uniq -c
  done
}

checks=${1:-15}
count "as it is"
bursts &
trap 'kill $!' EXIT
count "bursty load"
