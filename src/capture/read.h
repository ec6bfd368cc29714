#pragma once

#include "capture/builder.h"
#include "util/error.h"
#include "util/io/files.h"

namespace kernelgate {

/// The capture could be read, and holds neither kernel times nor results.
class NoKernels : public Error {
 public:
  using Error::Error;
};

/// Reads one execution's capture: a file with its siblings, or a folder.
/// Throws NoKernels, or Error for a file that is missing, damaged or of unknown format.
Trace read_capture(const fs::path& capture, const ReadSettings& settings = {});

/// Reads oneDNN's verbose lines from anywhere in a program's output. Throws NoKernels or Error.
Trace read_onednn_log(const fs::path& log);

/// Reads the last report of `migraphx-driver perf` in a program's output. Throws Error.
Trace read_migraphx_log(const fs::path& log);

}  // namespace kernelgate
