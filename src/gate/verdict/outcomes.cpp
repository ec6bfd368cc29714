#include "gate/verdict/outcomes.h"

namespace kernelgate {
namespace {

/// Successes that must stand beside a lone crash before the crash is put down to the machine.
constexpr int kWorkedBesideOneCrash = 5;

/// If both sides are equally flaky, each failure in a round is the change's with a chance of one
/// half. The change is blamed at this many failures, plus four for each of the base's, which then
/// happens less than once in a hundred.
constexpr int kFailuresToBlame = 10;
constexpr int kWeightOfBaseFailure = 4;

bool failed_alike(const Tally& before, const Tally& now) {
  if (before.failed == 0 || before.last.outcome != now.last.outcome) return false;
  // Old baselines and the history record of a wrong result only that the check found one.
  const bool only_outcome = before.last.message.empty() && before.last.cause.empty();
  return only_outcome ? now.last.outcome == Outcome::Inaccurate
                      : cause_of(before.last) == cause_of(now.last);
}

/// Whether the earlier side failed in the same way, and at least half as often.
bool is_as_flaky(const Tally& before, const Tally& now) {
  return failed_alike(before, now) && 2 * before.failure_rate() >= now.failure_rate();
}

/// The base must have run often enough that a single failure more would not make it as flaky.
bool fails_more_than_base(const Tally& base, const Tally& now) {
  return now.failed >= kFailuresToBlame + kWeightOfBaseFailure * base.failed &&
         2.0 * (base.failed + 1) < now.failure_rate() * base.executions();
}

Condition of_occasional_failure(const Outcomes& outcomes) {
  const Tally& now = outcomes.now;
  if (fails_more_than_base(outcomes.base, now)) return Condition::NewFailure;
  const bool excused = is_as_flaky(outcomes.base, now) || is_as_flaky(outcomes.baseline, now) ||
                       (outcomes.crashed_once() && now.worked >= kWorkedBesideOneCrash);
  if (now.worked == 0 || !excused) return Condition::Intermittent;
  return outcomes.gave_up ? Condition::StoppedWorking : Condition::Flaky;
}

/// For a change that never worked, beside a base that never worked or was not run.
Condition of_lasting_failure(const Outcomes& outcomes) {
  const Tally& base = outcomes.base;
  const Tally& baseline = outcomes.baseline;
  const Sample& failure = outcomes.now.last;
  const Tally& before = base.failed > 0 ? base : baseline;
  // A crash is worse than a wrong result.
  if (!before.always_failed() ||
      (before.last.outcome == Outcome::Inaccurate && failure.outcome == Outcome::Error))
    return Condition::NewFailure;
  const bool recorded = baseline.always_failed() && failed_alike(baseline, outcomes.now);
  if (!recorded && !failed_alike(base, outcomes.now)) return Condition::Unattributed;
  // Only a result that the check itself calls wrong was measured all the same.
  const bool was_measured = failure.outcome == Outcome::Inaccurate && !failure.suspect;
  const bool stopped_running = baseline.worked > 0 && !was_measured;
  return stopped_running || failure.suspect == Suspect::Setup ? Condition::BrokenOnBothSides
                                                              : Condition::KnownFailure;
}

}  // namespace

Condition condition_of(const Outcomes& outcomes) {
  const Tally& now = outcomes.now;
  const Tally& base = outcomes.base;
  if (now.executions() == 0) return Condition::NotRun;
  if (now.failed == 0) {
    const Tally& before = outcomes.baseline.executions() > 0 ? outcomes.baseline : base;
    const bool was_broken = before.always_failed() && before.last.outcome != Outcome::Unavailable;
    return was_broken ? Condition::Fixed : Condition::Works;
  }
  if (now.last.outcome == Outcome::Unavailable) {
    // The words in a log blame the runner only until the base is seen to work there.
    const bool refuted = now.worked > 0 || (outcomes.alternated && base.worked > 0);
    if (now.last.suspect != Suspect::Runner || !refuted) return Condition::RunnerFault;
  }
  if (now.worked > 0) return of_occasional_failure(outcomes);
  if (!outcomes.base_fault.empty() && of_lasting_failure(outcomes) != Condition::KnownFailure)
    return Condition::Unattributed;
  const auto was_flaky = [&](const Tally& before) {
    return before.worked > 0 && failed_alike(before, now);
  };
  if (was_flaky(base) || (was_flaky(outcomes.baseline) && !base.always_failed()))
    return of_occasional_failure(outcomes);
  return base.worked > 0 ? Condition::NewFailure : of_lasting_failure(outcomes);
}

}  // namespace kernelgate
