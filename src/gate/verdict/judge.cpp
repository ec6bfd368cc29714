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
bool accuracy_is(const Evidence& evidence) {
  return ((condition_of(evidence.accuracy) == Wanted) || ...);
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

bool sides_differ(const Evidence& evidence) {
  return !evidence.differences.empty();
}

bool has_caveat(const Evidence& evidence) {
  return !evidence.caveats.empty();
}

bool only_ignored_kernels(const Evidence& evidence) {
  return evidence.only_ignored_kernels;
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
    // The workload or its accuracy check could not be run.
    Rule{timing_is<RunnerFault>, Status::Inconclusive, Reason::RunnerFault},
    Rule{timing_is<StoppedWorking>, Status::Inconclusive, Reason::StoppedWorking},
    Rule{timing_is<Unattributed>, Status::Inconclusive, Reason::UnattributedFailure},
    Rule{timing_is<NewFailure, KnownFailure>, Status::Error, Reason::Failure},
    Rule{accuracy_is<RunnerFault, Unattributed>, Status::Inconclusive, Reason::AccuracyUnknown},
    // The two sides cannot be compared.
    Rule{reference_is<Reference::BaseRunsNewCode>, Status::Inconclusive, Reason::BaseRunsNewCode},
    Rule{sides_differ, Status::Inconclusive, Reason::NotComparable},
    Rule{reference_is<Reference::BaseDidNotRun>, Status::Inconclusive, Reason::BaseDidNotRun},
    // The change made the workload worse.
    Rule{only_ignored_kernels, Status::Error, Reason::OnlyIgnoredKernels},
    Rule{decided<Decision::Slower>, Status::Regressed, Reason::Slower},
    Rule{row_failed, Status::Error, Reason::FailedRow},
    // Something that a pass would need was not measured.
    Rule{row_lost, Status::Missing, Reason::LostRow},
    Rule{has_caveat, Status::Inconclusive, Reason::Caveat},
    Rule{timing_is<NotRun>, Status::Missing, Reason::NotMeasured},
    Rule{stopped<Stop::Interrupted>, Status::Inconclusive, Reason::Interrupted},
    Rule{decided<Decision::Undecided>, Status::Inconclusive, Reason::Undecided},
    Rule{stopped<Stop::OutOfRounds, Stop::OutOfTime>, Status::Inconclusive, Reason::Unfinished},
    Rule{nothing_gates, Status::New, Reason::NothingToCompare},
    // Every figure that gates was measured, and none is worse than its tolerance allows.
    Rule{decided<Decision::Faster>, Status::Improved, Reason::Faster},
    Rule{decided<Decision::Pass>, Status::Pass, Reason::WithinTolerance},
};

Accuracy accuracy_of(const Outcomes& outcomes) {
  switch (condition_of(outcomes)) {
    case Works:
    case Fixed:
      return Accuracy::Pass;
    case NewFailure:
      return outcomes.now->outcome == Outcome::Inaccurate ? Accuracy::Fail : Accuracy::Error;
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
  add_if(Flag::Flaky, evidence.retried || timing_is<StoppedWorking>(evidence));
  add_if(Flag::Fixed, timing_is<Fixed>(evidence) || accuracy_is<Fixed>(evidence));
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
