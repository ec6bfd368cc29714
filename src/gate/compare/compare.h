#pragma once

#include <vector>

#include "gate/verdict/comparable.h"
#include "model/report.h"

namespace kernelgate {

/// One side of an offline comparison: measured workloads, or stored baselines.
struct Results {
  Origin origin;
  std::vector<WorkloadRun> workloads;
  Baselines baselines;
  bool from_captures = false;           ///< No suite vouches that the two sides are one workload.
  std::vector<Difference> differences;  ///< Forbid any comparison with this side.

  /// Adds a run's executions to those of earlier runs. A failure in any of the runs stands,
  /// whatever their order. Throws Error if the runs define a workload differently.
  void add(const Run& run);
};

/// Judges executions that were taken before, by the rules of a check. Workloads are joined by their
/// ids, or by the ids that they were renamed from.
Report compare(const Results& base, const Results& now, const Policy& policy);

}  // namespace kernelgate
