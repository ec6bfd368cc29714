#pragma once

// Wires `check` to the world: the suite, the baselines, the base and the runner.

#include <functional>

#include "jobs/ad_hoc.h"
#include "jobs/base_side.h"

namespace kernelgate {

struct CheckOptions {
  JobOptions job;
  BaseOptions base;
  AdHocOptions ad_hoc;
  std::optional<std::string> build;  ///< Replaces the suite's `base.build`.
  std::optional<Shard> shard;
  std::optional<int> rounds;     ///< Replaces `budget.rounds`.
  std::optional<double> time_s;  ///< Replaces `budget.time`.
  std::optional<int> executions;
  std::optional<Probe> inspect;
  bool rules_from_base = false;
  bool resume = false;
  bool fail_fast = false;
};

/// What a check would run, and the baselines that it would compare with.
struct DryRun {
  Plan plan;
  Baselines baselines;
  std::set<std::string> screened_once;  ///< Those whose profiled execution also gives the metrics.
};

DryRun plan_check(const CheckOptions& options);

/// Runs the check and writes run.json. `deliver` gets the report before the suite's teardown runs,
/// so that nothing which goes wrong there can cost the verdict.
void run_check(const CheckOptions& options, const std::function<void(const Report&)>& deliver);

}  // namespace kernelgate
