#!/bin/sh
# Installs what is missing, builds, and runs the tests. Any arguments are passed on to CMake.
set -eu
cd "$(dirname "$0")/.."

scripts/setup.sh demo tests
scripts/build.sh -DKERNELGATE_TESTS=ON -DKERNELGATE_DEMO=ON "$@"
ctest --test-dir "${BUILD_DIR:-build}" --output-on-failure --no-tests=error --parallel "$(nproc)"
