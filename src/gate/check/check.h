#pragma once

#include <functional>
#include <string>

#include "gate/job.h"
#include "model/report.h"

namespace kernelgate {

struct BaseBuild {
  enum class State {
    Absent,
    Ready,
    SameCode,     ///< Both sides would run one build.
    Unavailable,  ///< The event names a base that cannot be had, and no other commit may stand in.
    Failed,       ///< The base is known, but could not be built.
    Interrupted,
  };

  State state = State::Absent;
  std::string commit;
  std::string note;             ///< Why a base that was asked for is not ready, and the remedy.
  bool has_build_step = false;  ///< A command to build the base was given or guessed.
  Spending building;
};

/// The gate's only contact with the world.
struct CheckHooks {
  Execute execute;
  /// Builds the base. It is called at most once, and only when the base is needed.
  std::function<BaseBuild()> provide_base;
};

struct CheckResult {
  Report report;
  Run run;
};

/// Screens every workload against its baseline, confirms the suspects beside a witness, and has
/// each workload judged. The requests depend only on the job and on the samples that come back.
CheckResult check(const CheckJob& job, const CheckHooks& hooks);

}  // namespace kernelgate
