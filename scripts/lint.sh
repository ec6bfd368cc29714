#!/bin/sh
# Runs the formatter and every linter, the quick ones first. Nothing needs to be built before.
set -eu
cd "$(dirname "$0")/.."

scripts/setup.sh demo tests lint
files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }
files '*.cpp' '*.h' | xargs -0 clang-format-16 --dry-run --Werror
files '*.sh' .ci/run | xargs -0 shellcheck
# Debian's own, and not whatever else is first in PATH.
files '*.py' | xargs -0 /usr/bin/flake8
files '*.py' ':!tests' | xargs -0 /usr/bin/mypy --strict --ignore-missing-imports --cache-dir /dev/null
files '*.js' | NODE_PATH=/usr/share/nodejs xargs -0 /usr/bin/eslint --format unix
/usr/bin/tsc --project src/report/dashboard/site
/usr/bin/tsc --project src/report/render/page
if ! command -v actionlint >/dev/null; then # Debian and Ubuntu have no package.
  tools=$PWD/build-lint/actionlint
  [ -d "$tools/bin" ] || micromamba create -y -p "$tools" -c conda-forge actionlint
  PATH=$PATH:$tools/bin
fi
actionlint .github/workflows/*.yml examples/workflows/*.yml

# clang-tidy spends its time in the libraries' headers, so it reads each folder as one file.
cmake -S . -B build-lint -G Ninja --log-level=WARNING -DCMAKE_UNITY_BUILD=ON \
  -DKERNELGATE_TESTS=ON -DKERNELGATE_DEMO=ON
run-clang-tidy-16 -quiet -j "$(nproc)" -p build-lint -config-file .clang-tidy \
  -extra-arg=-Wno-unknown-warning-option
