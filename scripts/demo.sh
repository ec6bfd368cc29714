#!/bin/sh
# Installs what is missing, builds, and gates a real network on the CPU: first unchanged, then with
# its convolutions forced to a plain layout. Succeeds if only the second check is red.
set -eu
cd "$(dirname "$0")/.."

scripts/setup.sh demo
scripts/build.sh -DKERNELGATE_DEMO=ON

build=$(cd "${BUILD_DIR:-build}" && pwd)
demo=$build/demo
rm -rf "$demo"
mkdir -p "$demo/base" "$demo/change"
cp "$build/demo_model" "$demo/base/model"
cp "$build/demo_model" "$demo/change/model"
cp configs/demo.yaml "$demo/change/kernelgate.yaml"
cd "$demo/change"
# The folders stand for two checkouts, and are no part of this one.
export GIT_CEILING_DIRECTORIES="$build"

printf '\n== Recording the baseline\n'
"$build/kernelgate" baseline update

printf '\n== Checking the unchanged build\n'
unchanged=0
"$build/kernelgate" check --base-dir ../base --out ../unchanged || unchanged=$?

printf '\n== Checking a build whose convolutions use a plain layout\n'
cp "$build/demo_model_plain" model
slow=0
"$build/kernelgate" check --base-dir ../base --out ../slow || slow=$?

printf '\n== The unchanged build exited with %s, and the slow one with %s.\n' "$unchanged" "$slow"
printf 'The full report is %s\n' "$demo/slow/report.html"
# On a busy machine, "inconclusive" (3) is an honest answer for the unchanged build.
[ "$slow" = 1 ] && { [ "$unchanged" = 0 ] || [ "$unchanged" = 3 ]; }
