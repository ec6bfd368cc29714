#!/bin/sh
# Builds into $BUILD_DIR (default: build), with any arguments passed on to CMake.
set -eu
cd "$(dirname "$0")/.."

build=${BUILD_DIR:-build}
if [ -e "$build/CMakeCache.txt" ]; then
  cmake -S . -B "$build" --log-level=WARNING "$@"
else
  # A folder compiled as one file takes a third of the time.
  cmake -S . -B "$build" --log-level=WARNING -G Ninja -DCMAKE_UNITY_BUILD=ON "$@"
fi
cmake --build "$build" --parallel "$(nproc)"
