#include "gate/verdict/outcomes.h"

#include "util/parsing/regex.h"

namespace kernelgate {
namespace {

/// Whether an earlier outcome accounts for a failure. A crash is worse than a wrong result.
bool excuses(std::optional<Outcome> before, Outcome now) {
  return before == Outcome::Error || before == now;
}

/// Every Python exception exits with 1, so the type of the exception has to agree too.
bool fail_alike(const Sample& base, const Sample& now) {
  static const Regex kException(R"(^([\w.]+(?:Error|Exception))\b)");
  return base.message == now.message &&
         kException.last_capture(base.log_tail) == kException.last_capture(now.log_tail);
}

}  // namespace

Condition condition_of(const Outcomes& outcomes) {
  const auto& [now, worked_at_first, base, base_fault, baseline] = outcomes;
  if (!now) return Condition::NotRun;
  if (now->ok()) {
    return excuses(base ? base->outcome : baseline, Outcome::Inaccurate) ? Condition::Fixed
                                                                         : Condition::Works;
  }
  if (now->outcome == Outcome::Unavailable) return Condition::RunnerFault;
  if (worked_at_first) return Condition::StoppedWorking;
  if (!base_fault.empty()) return Condition::Unattributed;
  const bool in_baseline = excuses(baseline, now->outcome);
  if (!base) return in_baseline ? Condition::KnownFailure : Condition::NewFailure;
  if (!excuses(base->outcome, now->outcome)) return Condition::NewFailure;
  return base->outcome == Outcome::Inaccurate || in_baseline || fail_alike(*base, *now)
             ? Condition::KnownFailure
             : Condition::Unattributed;
}

}  // namespace kernelgate
