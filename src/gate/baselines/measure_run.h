#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gate/job.h"
#include "gate/rules.h"

namespace kernelgate {

struct RunLength {
  std::optional<int> executions;    ///< Executions of each kind; by default, as noise calls for.
  std::optional<int> preparations;  ///< The rounds that start with `prepare`; by default, all.
};

inline constexpr int kFewestRecorded = 5;
inline constexpr int kMostRecorded = 20;

/// Measures the job's workloads and its control in rounds, so that a burst of load
/// cannot disturb every execution of one workload.
Run measure_run(const Job& job, const RunLength& length, const Execute& execute);

/// A failure that must not be recorded as a known failure, because it says nothing of the workload:
/// the runner's, the profiler's or the suite's.
std::optional<Sample> obstacle_to_baseline(const WorkloadRun& run);

/// The average of the undisturbed executions. A workload that failed gets a baseline that says so.
Baseline baseline_of(const WorkloadRun& run, const Origin& origin, const Rules& rules);

/// Why the baseline should not be trusted as it is.
std::vector<std::string> baseline_warnings(const Baseline& baseline, const Rules& rules);

}  // namespace kernelgate
