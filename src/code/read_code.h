#pragma once

#include "model/code.h"
#include "util/io/files.h"

namespace kernelgate {

/// The files at these paths and below them, each once. A path that does not exist may be a glob.
/// Throws Error for a path that leads to nothing.
std::vector<fs::path> built_files(const std::vector<fs::path>& paths);

/// The kernels of those files, of which any may hold no GPU code. Throws Error, naming the file, if
/// GPU code is damaged or out of reach, or if one of the paths has no kernels.
BuiltCode read_code(const std::vector<fs::path>& paths);

}  // namespace kernelgate
