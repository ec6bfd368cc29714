#include "gate/verdict/judge.h"

#include <algorithm>
#include <array>

namespace kernelgate {
namespace {

template <Condition... Wanted>
bool timing_is(const Evidence& evidence) {
  return ((condition_of(evidence.timing) == Wanted) || ...);
}

template <Condition... Wanted>
bool profiling_is(const Evidence& evidence) {
  return ((condition_of(evidence.profiling) == Wanted) || ...);
}

template <Condition... Wanted>
bool accuracy_is(const Evidence& evidence) {
  return ((condition_of(evidence.accuracy) == Wanted) || ...);
}

bool timing_gave_up(const Evidence& evidence) {
  return evidence.timing.gave_up;
}

/// Whether executions of this kind failed, and nothing either excuses or blames the change.
template <Outcomes Evidence::*Kind>
bool is_in_doubt(const Evidence& evidence) {
  const Condition condition = condition_of(evidence.*Kind);
  return condition == Condition::Intermittent || condition == Condition::BrokenOnBothSides ||
         condition == Condition::RunnerFault || condition == Condition::Unattributed;
}

/// A known failure is no excuse here, because a pass would vouch for kernels that nobody measured.
bool profiling_failed(const Evidence& evidence) {
  return evidence.profiling.gave_up || is_in_doubt<&Evidence::profiling>(evidence);
}

template <Reference Wanted>
bool reference_is(const Evidence& evidence) {
  return evidence.reference == Wanted;
}

template <Stop... Wanted>
bool stopped(const Evidence& evidence) {
  return ((evidence.stop == Wanted) || ...);
}

bool nothing_gates(const Evidence& evidence) {
  return std::ranges::none_of(evidence.findings, &Finding::gates);
}

/// False unless some finding gates, so that a decision never follows from an empty list.
template <Decision Wanted>
bool decided(const Evidence& evidence) {
  return !nothing_gates(evidence) && overall_decision(evidence.findings) == Wanted;
}

/// A workload that the base's own suite has is not new, even if the change renames its figures.
bool base_gave_no_figures(const Evidence& evidence) {
  return reference_is<Reference::BaseDidNotRun>(evidence) ||
         (reference_is<Reference::BaseOwnDefinition>(evidence) && nothing_gates(evidence));
}

bool sides_differ(const Evidence& evidence) {
  return !evidence.differences.empty();
}

bool has_caveat(const Evidence& evidence) {
  return !evidence.caveats.empty();
}

bool only_ignored_kernels(const Evidence& evidence) {
  return evidence.only_ignored_kernels;
}

bool gained_by_less_work(const Evidence& evidence) {
  return evidence.did_less_work && decided<Decision::Faster>(evidence);
}

bool row_failed(const Evidence& evidence) {
  return std::ranges::any_of(evidence.lost_rows, &LostRow::failed);
}

bool row_lost(const Evidence& evidence) {
  return !evidence.lost_rows.empty();
}

struct Rule {
  bool (*holds)(const Evidence&);
  Status status;
  Reason reason;
};

using enum Condition;

/// The first rule that holds decides. docs/verdicts.md lists the rules for users.
constexpr std::array kRules{
    // The workload does not run.
    Rule{timing_is<NewFailure, KnownFailure>, Status::Error, Reason::Failure},
    Rule{timing_gave_up, Status::Inconclusive, Reason::Failure},
    Rule{profiling_is<NewFailure>, Status::Error, Reason::ProfilingFailure},
    // The two sides cannot be compared.
    Rule{reference_is<Reference::BaseRunsNewCode>, Status::Inconclusive, Reason::BaseRunsNewCode},
    Rule{sides_differ, Status::Inconclusive, Reason::NotComparable},
    Rule{base_gave_no_figures, Status::Inconclusive, Reason::BaseDidNotRun},
    // The change made the workload worse.
    Rule{only_ignored_kernels, Status::Error, Reason::OnlyIgnoredKernels},
    Rule{decided<Decision::Slower>, Status::Regressed, Reason::Slower},
    Rule{row_failed, Status::Error, Reason::FailedRow},
    // Something that a pass would need was not measured.
    Rule{is_in_doubt<&Evidence::timing>, Status::Inconclusive, Reason::Failure},
    Rule{profiling_failed, Status::Inconclusive, Reason::ProfilingFailure},
    Rule{is_in_doubt<&Evidence::accuracy>, Status::Inconclusive, Reason::AccuracyUnknown},
    Rule{row_lost, Status::Missing, Reason::LostRow},
    Rule{has_caveat, Status::Inconclusive, Reason::Caveat},
    Rule{timing_is<NotRun>, Status::Missing, Reason::NotMeasured},
    Rule{stopped<Stop::Interrupted>, Status::Inconclusive, Reason::Interrupted},
    Rule{decided<Decision::Undecided>, Status::Inconclusive, Reason::Undecided},
    Rule{stopped<Stop::OutOfRounds, Stop::OutOfTime, Stop::EnoughReds>, Status::Inconclusive,
         Reason::Unfinished},
    Rule{nothing_gates, Status::New, Reason::NothingToCompare},
    // Every figure that gates was measured, and none is worse than its tolerance allows.
    Rule{gained_by_less_work, Status::Pass, Reason::LessWork},
    Rule{decided<Decision::Faster>, Status::Improved, Reason::Faster},
    Rule{decided<Decision::Pass>, Status::Pass, Reason::WithinTolerance},
};

Accuracy accuracy_of(const Outcomes& outcomes) {
  switch (condition_of(outcomes)) {
    case Works:
    case Fixed:
    case Flaky:
      return Accuracy::Pass;
    case NewFailure:
      return outcomes.now.last.outcome == Outcome::Inaccurate ? Accuracy::Fail : Accuracy::Error;
    case KnownFailure:
      return Accuracy::KnownFailure;
    default:
      return Accuracy::None;
  }
}

std::set<Flag> flags_of(const Evidence& evidence, Status status) {
  std::set<Flag> flags;
  const auto add_if = [&](Flag flag, bool holds) {
    if (holds) flags.insert(flag);
  };
  add_if(Flag::Flaky, evidence.timing.now.sometimes_failed() ||
                          evidence.profiling.now.sometimes_failed() ||
                          evidence.accuracy.now.sometimes_failed());
  add_if(Flag::Fixed, !base_gave_no_figures(evidence) &&
                          (timing_is<Fixed>(evidence) || accuracy_is<Fixed>(evidence)));
  // On an error this flag keeps the job green, so a known wrong result must not set it there.
  add_if(Flag::KnownFailure, status == Status::Error ? timing_is<KnownFailure>(evidence)
                                                     : accuracy_is<KnownFailure>(evidence));
  add_if(Flag::Unconfirmed, evidence.unconfirmed);
  add_if(Flag::Accepted, evidence.accepted && is_green(status));
  add_if(Flag::StaleBaseline, evidence.staleness != Staleness::Current && status == Status::Pass);
  return flags;
}

}  // namespace

Judgement judge(const Evidence& evidence) {
  Judgement judgement{.accuracy = accuracy_of(evidence.accuracy)};
  const auto rule = std::ranges::find_if(kRules, [&](Rule each) { return each.holds(evidence); });
  if (rule != kRules.end()) {
    judgement.status = rule->status;
    judgement.reason = rule->reason;
  }
  judgement.flags = flags_of(evidence, judgement.status);
  return judgement;
}

}  // namespace kernelgate
