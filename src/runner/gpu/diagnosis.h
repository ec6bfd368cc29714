#pragma once

#include <optional>
#include <string_view>

#include "model/suite.h"

namespace kernelgate {

inline constexpr std::string_view kDecoderRemedy =
    "Install the rocprof-trace-decoder package, or librocprof-trace-decoder.so from "
    "https://github.com/ROCm/rocprof-trace-decoder/releases into /opt/rocm/lib; for another folder "
    "add --att-library-path to profiler_args";

inline constexpr std::string_view kFullDisk =
    "The runner's disk is full. Free some space, or give --out on another disk";

struct Diagnosis {
  std::string_view remedy;
  bool runner_at_fault = false;  ///< The runner is the usual cause of the failure.
};

/// Recognizes the known failures of ROCm and its profilers in the log of a failed execution.
std::optional<Diagnosis> diagnose(std::string_view log);

/// The remedy if the log of an execution that timed out shows that the profiler hung.
std::optional<std::string_view> diagnose_hang(std::string_view log);

/// The log without what rocprofv3 itself printed, such as its timers.
std::string without_profiler_lines(std::string_view log);

/// Why a workload that exits with 0 may have left no kernels.
std::string_view causes_of_no_kernels(Profiler profiler);

}  // namespace kernelgate
