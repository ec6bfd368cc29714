#pragma once

#include <optional>

#include "jobs/job_context.h"

namespace kernelgate {

/// The options of `run` and `baseline update`.
struct RecordingOptions {
  JobOptions job;
  std::optional<int> executions;
  std::optional<int> preparations;
};

/// Measures the plan's workloads and its control, and writes run.json.
Run record_run(const RecordingOptions& options, const Plan& plan);

/// Makes the run's baselines, and tells the user what is wrong with any. A workload that the runner
/// could not measure gets no baseline.
std::vector<Baseline> baselines_in(const Run& run, const Policy& policy);

}  // namespace kernelgate
