#pragma once

#include "util/io/files.h"

namespace kernelgate {

struct BuiltPath {
  fs::path file;
  fs::path within;  ///< The part of its path that was not given.
};

/// The files at a path and below it, each once. Links are followed, and git's own folder is left
/// out. A path that does not exist may be a glob. Throws Error if it leads to nothing.
std::vector<BuiltPath> built_files(const fs::path& path);

}  // namespace kernelgate
