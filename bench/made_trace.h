#pragma once

// Made-up traces in the profilers' formats, for benchmarks and property tests.

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "util/io/files.h"

namespace kernelgate {

struct MadeDispatch {
  uint32_t id = 0;
  uint32_t kernel = 0;  ///< Index into MadeTrace::kernels.
  uint32_t gpu = 0;     ///< 0 or 1.
  uint32_t workgroups = 1;
  int64_t start = 0;
  int64_t end = 0;
};

struct MadeTrace {
  std::vector<std::string> kernels;
  std::vector<MadeDispatch> dispatches;  ///< In the order of the file.
};

/// 300 kernels with long template names, one after the other on one GPU. The same for each size.
MadeTrace made_model(size_t dispatches);

enum class MadeFormat { Csv, Rocpd, Json, Chrome };
constexpr auto names(MadeFormat) {
  return std::array{"csv", "rocpd", "json", "chrome"};
}

/// Writes into an existing folder, and returns the file that holds the dispatches.
fs::path write_capture(const MadeTrace& trace, MadeFormat format, const fs::path& folder);

}  // namespace kernelgate
