#pragma once

#include <string>
#include <vector>

#include "util/io/files.h"

namespace kernelgate {

/// A file in the workload's current folder. Its number multiplies the work of `kSlowedKernel`.
inline constexpr std::string_view kSlowdownFile = "slowdown";
/// Part of the name of the kernel that can be slowed.
inline constexpr std::string_view kSlowedKernel = "sin_kernel";

/// A loop of two GPU kernels that prints "Rate: " and its iterations per second.
struct KnownWorkload {
  std::vector<std::string> command;
  std::string description;
};

/// Builds the workload in `folder` with hipcc, or else writes it for PyTorch. Throws Error if
/// neither works.
KnownWorkload make_known_workload(const fs::path& folder);

}  // namespace kernelgate
