#pragma once

// The one place where a workload gets its status.

#include <set>

#include "gate/verdict/evidence.h"
#include "model/report.h"

namespace kernelgate {

/// The rule that decided a status. gate/verdict/wording.cpp has a sentence for each.
enum class Reason {
  Failure,
  ProfilingFailure,
  AccuracyUnknown,
  BaseRunsNewCode,
  NotComparable,
  BaseDidNotRun,
  OnlyIgnoredKernels,
  Slower,
  FailedRow,
  LostRow,
  Caveat,
  NotMeasured,
  Interrupted,
  Undecided,
  Unfinished,
  NothingToCompare,
  LessWork,
  Faster,
  WithinTolerance,
  NoEvidence,
};

struct Judgement {
  Status status = Status::Inconclusive;
  Reason reason = Reason::NoEvidence;
  Accuracy accuracy = Accuracy::None;
  std::set<Flag> flags;
};

Judgement judge(const Evidence& evidence);

}  // namespace kernelgate
