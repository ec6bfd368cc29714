#!/bin/sh
# Runs every linter. clang-tidy reads the compile commands of $BUILD_DIR, which scripts/test.sh makes.
set -eu
cd "$(dirname "$0")/.."

scripts/setup.sh lint
files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }
files '*.cpp' '*.h' | xargs -0 clang-format-16 --dry-run --Werror
files '*.sh' .ci/run | xargs -0 shellcheck
files '*.py' | xargs -0 flake8
run-clang-tidy-16 -quiet -j "$(nproc)" -p "${BUILD_DIR:-build}" -config-file .clang-tidy \
  -extra-arg=-Wno-unknown-warning-option
