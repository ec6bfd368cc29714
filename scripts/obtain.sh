#!/bin/bash
# Gets the action a kernelgate that fits the source around this script.
# usage: obtain.sh find    takes the input `binary`, one that was kept here, one on the PATH,
#                          or a release
#        obtain.sh build   builds it, unless a cache has brought it back
#        obtain.sh id      prints the source's fingerprint, which a release publishes as source.id
set -euo pipefail
source=$(cd "$(dirname "$0")/.." && pwd)

source_id() {
  (cd "$source" && find CMakeLists.txt cmake src examples/workflows -type f -print0 |
    LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum | cut -c1-16)
}

if [ "${1:-}" = id ]; then
  source_id
  exit
fi

fail() {
  echo "::error title=kernelgate::${1//[$'\r\n']/ }"
  exit 1
}

works() { "$1" --version >/dev/null 2>&1; }

# Two runners can share the tool cache, so a folder appears whole or not at all.
keep() {
  works "$folder/bin/kernelgate" || rm -rf "$folder"
  mv -T "$1" "$folder" 2>/dev/null || works "$folder/bin/kernelgate"
}

# Later releases keep every command and flag. A checksum asks for the release's own archive.
installed_fits() {
  local installed
  [ -z "$INPUT_SHA256" ] && installed=$(kernelgate --version 2>/dev/null) &&
    [[ $installed == "kernelgate "[0-9]* ]] &&
    printf '%s\n' "$version" "${installed#kernelgate }" | sort --version-sort --check=quiet
}

take_release() {
  local archive url wanted found
  archive=kernelgate-$version-linux-$(uname -m).tar.gz
  url=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version
  download() { curl --fail --silent --location --retry 2 --max-time 120 "$url/$1"; }
  # A commit between two releases has the version of one of them, but not its code.
  [ "$(download source.id)" = "$id" ] && download "$archive" >"$work/archive" || return 1
  wanted=${INPUT_SHA256:-$(download SHA256SUMS | awk -v file="$archive" '$2 == file {print $1}')}
  found=$(sha256sum "$work/archive" | cut -d' ' -f1)
  [ "$found" = "$wanted" ] || fail "$archive has the checksum $found instead of ${wanted:-any}"
  mkdir "$work/release" && tar -xzf "$work/archive" -C "$work/release" --strip-components=1 &&
    works "$work/release/bin/kernelgate" && keep "$work/release"
}

find_program() {
  local program=$folder/bin/kernelgate found=true
  if [ -n "$INPUT_BINARY" ]; then
    works "$INPUT_BINARY" || fail "the input 'binary' is '$INPUT_BINARY', which does not run"
    program=$(realpath "$(command -v -- "$INPUT_BINARY")")
  elif ! works "$program" && installed_fits; then
    program=$(realpath "$(command -v kernelgate)")
    echo "The installed $program is used."
  elif ! works "$program" && ! { [ -n "$ACTION_REPOSITORY" ] && take_release; }; then
    echo "No release of this source runs here, so a build of it is used."
    found=false
  fi
  printf '%s\n' "found=$found" "program=$program" "folder=$folder" "key=kernelgate-$key" \
    >>"$GITHUB_OUTPUT"
  dirname "$program" >>"$GITHUB_PATH"
}

build_program() {
  works "$folder/bin/kernelgate" && return
  "$source/scripts/setup.sh" ||
    fail "the packages for building kernelgate are missing (see above). Install them, or put kernelgate $version or later on the runner's PATH"
  BUILD_DIR=$work/build "$source/scripts/build.sh"
  cmake --install "$work/build" --prefix "$work/built" --strip
  cmake --install "$work/build" --prefix "$work/built" --component libraries
  keep "$work/built"
  echo built=true >>"$GITHUB_OUTPUT"
}

id=$(source_id)
version=$(sed -n 's/^project(kernelgate VERSION \([0-9.]*\).*/\1/p' "$source/CMakeLists.txt")
system=$(sed -n 's/^\(VERSION_\)\?ID=//p' /etc/os-release | tr -dc '[:alnum:].')
key=$id-$system-$(uname -m)
folder=$RUNNER_TOOL_CACHE/kernelgate/$key
mkdir -p "$(dirname "$folder")"
work=$(mktemp -d "$folder.XXXXXX")
trap 'rm -rf "$work"' EXIT
case ${1:-} in
  find) find_program ;;
  build) build_program ;;
  *) fail "usage: obtain.sh find|build|id" ;;
esac
