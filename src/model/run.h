#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/failure.h"
#include "model/suite.h"

namespace kernelgate {

/// Where and when something was measured. A field that is not known is empty.
struct Origin {
  std::string commit;
  bool dirty = false;  ///< Tracked files differed from the commit.
  std::string date;    ///< ISO 8601, UTC.
  std::string target;
  Device gpu;  ///< The first GPU, under the driver's name for it.
  std::string rocm;
};

/// What the history needs to know of a run beyond its origin. A field that is not known is empty.
struct RunContext {
  bool pull_request = false;  ///< The run measured a change that is only proposed.
  std::string commit_date;
  std::string subject;
  std::string repository;  ///< The repository's web address.
  std::string runner;
  std::string driver;
  std::string environment;              ///< The machine, as an imported history describes it.
  std::vector<Acceptance> acceptances;  ///< Those in the latest commits.
};

struct WorkloadRun : Identity {
  std::vector<Sample> samples;          ///< In the order taken, with the failures among them.
  std::optional<Sample> accuracy;       ///< The accuracy check's result after any retries.
  std::optional<Tally> accuracy_tally;  ///< All accuracy checks, with the retries.
  std::vector<std::string> renamed_from;
  bool inconclusive = false;  ///< The check that took the samples could not decide.
};

/// The last execution of a kind, if it failed: measuring stops when retries don't help. A failure
/// without the profiler comes before a failure under the profiler.
std::optional<Sample> lasting_failure(const WorkloadRun& run);

/// How the accuracy checks went, as far as the run records.
Tally accuracy_tally(const WorkloadRun& run);

/// The samples of a suite at one commit on one target.
struct Run {
  Origin origin;
  bool complete = true;  ///< False if the run was interrupted.
  std::vector<WorkloadRun> workloads;
  RunContext context;
};

/// The accepted result of one workload.
struct Baseline : Identity {
  Origin origin;
  /// The average of the undisturbed executions, or the failure if none worked.
  Sample typical;
  std::map<std::string, double> metric_noise;  ///< Relative deviation between executions.
  int executions = 0;                          ///< How many undisturbed executions were averaged.
  int disturbed = 0;                           ///< How many disturbed executions were left out.
  std::optional<Outcome> accuracy;
  /// By metric, the relative deviation from one day's run to the next. Known from a history.
  std::map<std::string, double> daily_noise;
  /// How often the timed executions and the accuracy check failed, if any did.
  std::optional<Tally> timing_failures;
  std::optional<Tally> accuracy_failures;
  std::map<std::string, double> profiled_noise;  ///< Of `typical.profiled_metrics`.

  /// How the executions of one kind went, as far as the baseline records.
  [[nodiscard]] Tally tally(Purpose purpose) const;
};

/// Baselines by workload id.
using Baselines = std::map<std::string, Baseline>;

/// Null if the workload has no baseline.
const Baseline* find_baseline(const Baselines& baselines, const std::string& id);

}  // namespace kernelgate
