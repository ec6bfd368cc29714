#pragma once

// Whose fault a failure is.

#include <optional>

#include "model/sample.h"

namespace kernelgate {

/// How one kind of execution, timing or the accuracy check, went on each side.
struct Outcomes {
  std::optional<Sample> now;        ///< The change's failure after its retries, or a success.
  bool worked_at_first = false;     ///< Executions of the change succeeded before `now` failed.
  std::optional<Sample> base;       ///< What the base did, if the base was run.
  std::string base_fault;           ///< Why the base proves nothing, or empty.
  std::optional<Outcome> baseline;  ///< What the baseline records.
};

enum class Condition {
  NotRun,
  Works,
  Fixed,           ///< Works, and failed before the change.
  NewFailure,      ///< Fails, and the change is the cause.
  KnownFailure,    ///< Fails as it did before the change.
  StoppedWorking,  ///< Worked at first, and then kept failing.
  RunnerFault,     ///< The runner could not execute it.
  Unattributed,    ///< Fails, and the base cannot show whether the change is the cause.
};

Condition condition_of(const Outcomes& outcomes);

}  // namespace kernelgate
