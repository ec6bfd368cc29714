#pragma once

// What a step tells the Actions runner.

#include "model/report.h"

namespace kernelgate {

/// The Actions runner drops a step's whole summary if the summary is over 1 MiB.
inline constexpr size_t kLargestSummary = 1'000'000;

/// Workflow commands for the workloads that need attention, as many as GitHub shows.
std::string annotations(const Report& report);

/// Lines for `$GITHUB_OUTPUT`: the verdict, the counts, and where the report is.
std::string step_outputs(const Report& report, const std::string& report_path);

}  // namespace kernelgate
