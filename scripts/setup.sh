#!/bin/sh
# Installs the Debian or Ubuntu packages that are missing.
# usage: scripts/setup.sh [demo] [tests] [lint] [fuzz] [package]    With none, only what the tool needs.
set -eu

packages="g++ cmake ninja-build ccache pkg-config git libboost-dev libcli11-dev libcurl4-openssl-dev
  libelf-dev libfmt-dev libiberty-dev libmsgpack-dev libre2-dev libsqlite3-dev libutf8proc-dev
  libxxhash-dev libyaml-cpp-dev libzstd-dev rapidjson-dev zlib1g-dev"
for group in "$@"; do
  case $group in
    demo) packages="$packages libdnnl-dev ocl-icd-opencl-dev" ;;
    tests) packages="$packages cmark-gfm curl libbenchmark-dev libgmock-dev libgtest-dev
      librapidcheck-dev python3 python3-selenium python3-yaml python3-jsonschema make zstd
      python3-dev python3-pip python3-setuptools python3-venv python3-wheel python3-pytest-benchmark"
      # On Ubuntu it is a snap. Without it, the browser tests are skipped.
      if grep -qx ID=debian /etc/os-release; then packages="$packages chromium-driver"; fi
      # Compilers for AMD GPUs. Tests use each from version 16 on, and 19 compresses its bundles.
      if grep -qx VERSION_CODENAME=bookworm /etc/os-release; then
        packages="$packages clang-16 clang-tools-16 lld-16 clang-19 clang-tools-19 lld-19"
      else
        packages="$packages clang clang-tools lld"
      fi ;;
    lint) packages="$packages clang-format-16 clang-tidy-16 eslint flake8 mypy node-typescript
      shellcheck" ;;
    fuzz) packages="$packages clang-16 libclang-rt-16-dev" ;;
    package) packages="$packages dpkg-dev file" ;;
    *) echo "setup.sh: unknown group '$group'" >&2; exit 2 ;;
  esac
done

if ! command -v dpkg-query >/dev/null; then
  echo "setup.sh: this is not Debian or Ubuntu; install the equivalents of: $packages" >&2
  exit 0
fi

missing=
for package in $packages; do
  dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
    missing="$missing $package"
done
[ -n "$missing" ] || exit 0

as_root=
if [ "$(id -u)" != 0 ]; then
  as_root=sudo
  # Without a terminal, nobody can type a password.
  if ! command -v sudo >/dev/null || { [ ! -t 2 ] && ! sudo -n true 2>/dev/null; }; then
    echo "setup.sh: this user cannot install packages; run as root: apt-get install$missing" >&2
    exit 1
  fi
fi
echo "Installing$missing" >&2
$as_root apt-get update -qq
# shellcheck disable=SC2086 # One word for each package.
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing >&2
