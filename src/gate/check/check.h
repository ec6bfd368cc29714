#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/report.h"
#include "model/run.h"

namespace kernelgate {

inline constexpr std::string_view kInterruptedReason =
    "the job was interrupted; continue it with --resume";

struct Job {
  std::vector<Workload> workloads;
  std::optional<Workload> control;
  Policy policy;
  StringMap vars;
  Origin origin;
  Baselines baselines;  ///< By the workloads' present ids.
  /// As they were before the change, where that is known. Any that differ accept a slowdown.
  std::optional<Baselines> earlier_baselines;
  std::set<std::string> added;  ///< Ids that the suite lacked before the change.
  /// Ids that it had, where a base was asked for.
  std::set<std::string> in_base_suite;
  bool base_is_built = false;
  bool always_pair = false;             ///< Whatever the baselines say.
  std::set<std::string> force_pairing;  ///< Ids that are paired even without that.
  int least_rounds = 0;
  uint32_t seed = 0;
};

struct BaseBuild {
  enum class State { Absent, Ready, SameCode, Interrupted };

  State state = State::Absent;
  std::string commit;
  std::string note;  ///< Why it is not ready, if one was asked for.
};

/// The gate's only contact with the world.
struct CheckHooks {
  Execute execute;
  /// Called at most once, and only when the base is needed.
  std::function<BaseBuild()> provide_base;
};

struct CheckResult {
  Report report;
  Run run;
};

/// Screens every workload against its baseline, confirms the suspects beside a witness, and
/// decides. The requests depend only on the job and on the samples that come back.
CheckResult check(const Job& job, const CheckHooks& hooks);

}  // namespace kernelgate
