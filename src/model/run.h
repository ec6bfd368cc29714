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

/// What the history needs to know of a run beyond its origin. A field that is not known is empty.
struct RunContext {
  bool pull_request = false;  ///< Of a change that is only proposed.
  std::string commit_date;
  std::string subject;
  std::string repository;  ///< Its web address.
  std::string runner;
  std::string driver;
  std::string environment;  ///< As an imported history describes it.
};

struct WorkloadRun : Identity {
  std::vector<Sample> samples;  ///< In the order taken, failed ones too.
  std::optional<Sample> accuracy;
  std::vector<std::string> renamed_from;
  bool inconclusive = false;  ///< In the check that took the samples.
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
  RunContext context;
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
  /// By metric, the relative deviation from one day's run to the next. Only a history knows it.
  std::map<std::string, double> daily_noise;
  bool fails_since = false;  ///< The history has a later run, which crashed.
};

using Baselines = std::map<std::string, Baseline>;

}  // namespace kernelgate
