#pragma once

// Whose fault a failure is.

#include "model/failure.h"

namespace kernelgate {

/// How one kind of execution went on each side: timing, profiling or the accuracy check.
struct Outcomes {
  Tally now;
  Tally base;
  Tally baseline;
  bool gave_up = false;     ///< The change's retries ran out, so its measuring ended.
  bool alternated = false;  ///< The sides took turns on one runner, which both met alike.
  std::string base_fault;   ///< Why the base proves nothing, or empty.

  /// Whether the change crashed just once, as a fault of the machine can make any program do.
  [[nodiscard]] bool crashed_once() const {
    return now.failed == 1 && now.worked > 0 && now.last.outcome != Outcome::Inaccurate;
  }
};

enum class Condition {
  NotRun,
  Works,
  Fixed,              ///< Works, and failed before the change.
  Flaky,              ///< Fails at times, about as often as before the change.
  Intermittent,       ///< Fails at times, and the executions don't yet show whether that is new.
  StoppedWorking,     ///< Flaky, and then out of retries.
  NewFailure,         ///< Fails, and the change is the cause.
  KnownFailure,       ///< Fails for the same cause as before the change.
  BrokenOnBothSides,  ///< Fails as the base does, but should work: the runner or the suite is
                      ///< amiss.
  RunnerFault,        ///< The runner could not execute it.
  Unattributed,       ///< Fails, and nothing shows whether the change is the cause.
};

Condition condition_of(const Outcomes& outcomes);

}  // namespace kernelgate
