#!/bin/sh
# Installs what is missing, builds, and runs the tests.
# usage: scripts/test.sh [CMAKE_OPTION...]             Every test, on a release build.
#        scripts/test.sh --sanitize [CMAKE_OPTION...]  Under ASan and UBSan, without the browser.
#        scripts/test.sh --unit [GTEST_OPTION...]      Only the unit tests, for the loop of editing.
# The last two are unoptimized, so they leave out the suites named Simulated*, which simulate
# thousands of jobs.
set -eu
cd "$(dirname "$0")/.."

# With a precompiled header, clang is the quicker compiler. The group `fuzz` installs clang.
unoptimized="-DCMAKE_C_COMPILER=clang-16 -DCMAKE_CXX_COMPILER=clang++-16 -DCMAKE_BUILD_TYPE=None
  -DKERNELGATE_PCH=ON"

# shellcheck disable=SC2086 # One word for each option.
case ${1-} in
  --unit)
    shift
    scripts/setup.sh tests fuzz
    if [ ! -e build-unit/build.ninja ]; then
      cmake -S . -B build-unit -G Ninja --log-level=WARNING -DKERNELGATE_TESTS=ON $unoptimized \
        -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=gold
    fi
    cmake --build build-unit --target unit_tests --parallel "$(nproc)"
    RC_PARAMS=seed=1 exec build-unit/unit_tests --gtest_brief=1 \
      --gtest_filter='-Simulated*:*/Simulated*' "$@" ;;
  --sanitize)
    shift
    scripts/setup.sh fuzz
    export BUILD_DIR="${BUILD_DIR:-build-sanitize}"
    set -- -DKERNELGATE_SANITIZE=ON $unoptimized "$@" ;;
esac

scripts/setup.sh demo tests
scripts/build.sh -DKERNELGATE_TESTS=ON -DKERNELGATE_DEMO=ON "$@"
# One test more than there are cores, because some tests wait for timeouts.
ctest --test-dir "${BUILD_DIR:-build}" --output-on-failure --no-tests=error --parallel $(($(nproc) + 1))
