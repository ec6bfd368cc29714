#!/bin/sh
# Builds a release into dist/: a .deb, an archive, and their checksums.
set -eu
cd "$(dirname "$0")/.."

export BUILD_DIR="${BUILD_DIR:-build}"
scripts/setup.sh package
scripts/build.sh
rm -rf dist
cpack --config "$BUILD_DIR/CPackConfig.cmake" -B dist
rm -r dist/_CPack_Packages
scripts/obtain.sh id >dist/source.id
cd dist
sha256sum kernelgate* >SHA256SUMS
