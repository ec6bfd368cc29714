#pragma once

#include <optional>

#include "cli/session.h"

namespace kernelgate {

/// The options of `run` and `baseline update`.
struct RecordingOptions {
  JobOptions context;
  std::optional<int> executions;
  std::optional<int> preparations;
  std::string format = "text";

  void declare(Options& options);
};

/// Measures the plan's workloads and its control, and writes run.json.
Run record_run(const RecordingOptions& options, const Plan& plan);

/// The baselines that the run gives, telling what is wrong with any. Workloads that the runner
/// could not measure give none.
std::vector<Baseline> baselines_in(const Run& run, const Policy& policy);

/// Prints them, or the run as JSON. Returns the exit code: inconclusive if some are lacking.
int show_recorded(const Run& run, const std::vector<Baseline>& baselines,
                  const std::string& format);

}  // namespace kernelgate
