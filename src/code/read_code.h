#pragma once

#include "model/code.h"
#include "util/io/files.h"

namespace kernelgate {

/// The kernels of the `built_files` at these paths, of which any may hold no GPU code. Throws
/// Error, naming the file, if GPU code is damaged or out of reach, or if one of the paths has no
/// kernels.
BuiltCode read_code(const std::vector<fs::path>& paths);

}  // namespace kernelgate
