#pragma once

#include <optional>
#include <vector>

#include "model/report.h"
#include "model/run.h"

namespace kernelgate {

/// One side of an offline comparison. A workload is in one of the two.
struct Results {
  Origin origin;
  std::vector<WorkloadRun> workloads;
  Baselines baselines;
  std::string doubt;      ///< Why nothing can be compared with it, if so.
  std::string shortfall;  ///< Why it cannot pass, if so.
};

/// The verdicts of a check, from executions that were taken before. Rows are joined by id.
Report compare(const Results& base, const Results& now, const Policy& policy);

}  // namespace kernelgate
