#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/sample.h"
#include "model/suite.h"

namespace kernelgate {

/// Where and when something was measured. A field that is not known is empty.
struct Origin {
  std::string commit;
  bool dirty = false;  ///< Tracked files differed from the commit.
  std::string date;    ///< ISO 8601, UTC.
  std::string target;
  Device gpu;  ///< As the driver names it.
  std::string rocm;
};

struct WorkloadRun : Identity {
  std::vector<Sample> samples;  ///< In the order taken, failed ones too.
  std::optional<Sample> accuracy;
};

/// The last execution, if it failed: measuring stops when retries don't help.
std::optional<Sample> lasting_failure(const WorkloadRun& run);

/// Whether an earlier failure makes this one a known one. A crash is worse than a wrong result.
bool excuses(Outcome before, Outcome now);

/// The samples of a suite at one commit on one target.
struct Run {
  Origin origin;
  bool complete = true;  ///< False if it was interrupted.
  std::vector<WorkloadRun> workloads;
};

/// The accepted result of one workload.
struct Baseline : Identity {
  Origin origin;
  /// The average of the undisturbed executions, or the failure if none worked.
  Sample typical;
  std::map<std::string, double> metric_noise;  ///< Relative deviation between executions.
  int executions = 0;                          ///< Undisturbed ones.
  int disturbed = 0;
  std::optional<Outcome> accuracy;
};

using Baselines = std::map<std::string, Baseline>;

}  // namespace kernelgate
