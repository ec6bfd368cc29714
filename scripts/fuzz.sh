#!/bin/sh
# Fuzzes each parser under ASan and UBSan. A finding lands in build-fuzz/; once it is fixed, move it
# into tests/fuzz/seeds, which the tests replay.
# usage: scripts/fuzz.sh [SECONDS [TARGET...]]
set -eu
cd "$(dirname "$0")/.."

seconds=${1:-600}
[ $# = 0 ] || shift
[ $# != 0 ] || set -- text json history stored suite code
scripts/setup.sh fuzz
CXX=clang++-16 cmake -S . -B build-fuzz -G Ninja --log-level=WARNING -DCMAKE_UNITY_BUILD=ON \
  -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-O1 -DKERNELGATE_SANITIZE=ON -DKERNELGATE_FUZZ=ON
cmake --build build-fuzz --target fuzz --parallel "$(nproc)"
# A damaged count makes msgpack-c ask for memory that it never touches, and it copes with a refusal.
export ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=1024
for target; do
  mkdir -p "build-fuzz/corpus/$target"
  FUZZ_TARGET=$target build-fuzz/fuzz -max_total_time="$seconds" -timeout=10 -max_len=8192 \
    -artifact_prefix="build-fuzz/$target-" "build-fuzz/corpus/$target" "tests/fuzz/seeds/$target"
done
