#include "gate/check/sampler.h"

namespace kernelgate {
namespace {

std::optional<Outcome> outcome_in(const Baselines& baselines, const std::string& id,
                                  Purpose purpose) {
  const Baseline* baseline = find_baseline(baselines, id);
  if (baseline == nullptr) return std::nullopt;
  if (purpose == Purpose::Accuracy) return baseline->accuracy;
  return baseline->fails_since ? Outcome::Error : baseline->typical.outcome;
}

/// A baseline that the change brings along accepts a slowdown, but no new failure.
std::optional<Outcome> recorded_outcome(const Precedents& precedents, const std::string& id,
                                        Purpose purpose) {
  const auto& earlier = precedents.earlier_baselines;
  if (earlier && outcome_in(*earlier, id, purpose) == Outcome::Ok) return Outcome::Ok;
  return outcome_in(precedents.baselines, id, purpose);
}

std::string fault_of(const BaseBuild& base) {
  return base.state == BaseBuild::State::SameCode || base.state == BaseBuild::State::Unavailable
             ? base.note
             : "";
}

bool agrees_with_baseline(const ExecutionSeries& series) {
  return !series.open || (!series.against_baseline.empty() &&
                          overall_decision(series.against_baseline) == Decision::Pass);
}

}  // namespace

Sampler::Sampler(const CheckJob& job, const CheckHooks& hooks)
    : job_(job),
      hooks_(hooks),
      attempts_(hooks.execute, job.policy.budget.retries),
      control_(job) {}

BaseBuild::State Sampler::base_state() {
  if (!base_)
    base_ = hooks_.provide_base && !attempts_.interrupted() ? hooks_.provide_base() : BaseBuild{};
  if (base_->state == BaseBuild::State::Interrupted) {
    attempts_.interrupt();
    base_ = BaseBuild{};
  }
  return base_->state;
}

Attempt Sampler::attempt(WorkloadCheck& check, Side side, Purpose purpose) {
  Attempt made = attempts_.make({check.workload, side, purpose, check.preparation});
  if (side == Side::New && made.flaky() && !check.evidence.retried)
    check.evidence.retried = made.retried.front();
  return made;
}

bool Sampler::sample_change(WorkloadCheck& check, ExecutionSeries& series) {
  auto [retried, sample] = attempt(check, Side::New, series.purpose);
  std::ranges::copy(retried, std::back_inserter(check.run.samples));
  if (attempts_.interrupted()) return false;
  check.run.samples.push_back(sample);
  check.executions += static_cast<int>(retried.size()) + 1;
  if (sample.ok()) {
    check.evidence.timing.now = Sample{};
    series.now.push_back(std::move(sample));
    return true;
  }
  Outcomes outcomes{.now = std::move(sample), .worked_at_first = !series.now.empty()};
  look_for_precedent(check, series.purpose, outcomes);
  if (attempts_.interrupted()) return false;
  check.evidence.timing = std::move(outcomes);
  check.abandon();
  return false;
}

bool Sampler::sample_round(WorkloadCheck& check, ExecutionSeries& series, bool witness_first) {
  if (check.witness == Witness::None) return sample_change(check, series);
  if (!witness_first && !sample_change(check, series)) return false;
  auto witness = check.witness == Witness::Base ? sample_base(check, series.purpose)
                                                : control_.execute(attempts_);
  if (!witness) {
    series.now.resize(series.screened + series.witness.size() +
                      (witness_first || attempts_.interrupted() ? 0 : 1));
    if (!attempts_.interrupted())
      choose_witness(check, check.witness == Witness::Base ? Witness::Control : Witness::None);
    return false;
  }
  if (witness_first && !sample_change(check, series)) return false;
  series.witness.push_back(std::move(*witness));
  return true;
}

std::optional<Sample> Sampler::sample_base(WorkloadCheck& check, Purpose purpose) {
  auto [retried, sample] = attempt(check, Side::Base, purpose);
  if (attempts_.interrupted()) return std::nullopt;
  check.executions += static_cast<int>(retried.size()) + 1;
  check.evidence.base_fault = sample.borrowed;
  if (!sample.borrowed.empty()) return std::nullopt;
  if (sample.ok()) return std::move(sample);
  check.base_failure = std::move(sample);
  return std::nullopt;
}

void Sampler::choose_witness(WorkloadCheck& check, Witness best) {
  for (ExecutionSeries& series : check.series) {
    if (!series.open) continue;
    series.screened = series.now.size();
    series.witness.clear();
    series.findings = series.against_baseline;
    series.basis = Witness::None;
  }
  const auto base = best == Witness::Base ? base_state() : BaseBuild::State::Absent;
  const bool has_control = best != Witness::None && control_.state() == Control::State::Ready;
  check.witness = has_control ? Witness::Control : Witness::None;
  if (base == BaseBuild::State::Ready) check.witness = Witness::Base;

  Evidence& evidence = check.evidence;
  evidence.reference = check.witness == Witness::Base ? Reference::Base : Reference::Baseline;
  if (check.witness == Witness::Base || attempts_.interrupted()) return;
  if (best == Witness::Base) evidence.base_fault = fault_of(*base_);
  if (!evidence.base_fault.empty() && !std::ranges::all_of(check.series, agrees_with_baseline)) {
    evidence.reference = Reference::BaseRunsNewCode;
  } else if (!check.baseline_differences.empty()) {
    evidence.differences = check.baseline_differences;
  } else if (check.baseline == nullptr) {
    const bool base_was_due = job_.precedents.in_base_suite.contains(check.workload->id) ||
                              check.base_failure.value_or(Sample{}).outcome == Outcome::Unavailable;
    evidence.reference = base_was_due ? Reference::BaseDidNotRun : Reference::NoBaseline;
  } else {
    return;
  }
  check.abandon();
}

void Sampler::look_for_precedent(WorkloadCheck& check, Purpose purpose, Outcomes& outcomes) {
  if (condition_of(outcomes) != Condition::NewFailure) return;
  const std::string& id = check.workload->id;
  if (check.baseline_differences.empty())
    outcomes.baseline = recorded_outcome(job_.precedents, id, purpose);
  // An old failure is not worth a build in every job.
  const bool base_is_free = job_.pairing.always || job_.pairing.base_is_built;
  if (outcomes.baseline == outcomes.now->outcome && !base_is_free) return;
  const bool is_ready = base_state() == BaseBuild::State::Ready;
  outcomes.base_fault = fault_of(*base_);
  if (!is_ready) return;
  // A workload that the change adds cannot run on the base, and is no less broken for that.
  if (job_.precedents.added.contains(id)) return outcomes.baseline.reset();
  outcomes.base = attempt(check, Side::Base, purpose).sample;
  outcomes.base_fault = outcomes.base->borrowed;
}

void Sampler::check_accuracy(WorkloadCheck& check) {
  if (!check.workload->accuracy) return;
  const Sample sample = attempt(check, Side::New, Purpose::Accuracy).sample;
  if (attempts_.interrupted()) return;
  if (sample.outcome != Outcome::Unavailable) check.run.accuracy = sample;
  Outcomes outcomes{.now = sample};
  if (sample.ok())
    outcomes.baseline =
        outcome_in(job_.precedents.baselines, check.workload->id, Purpose::Accuracy);
  look_for_precedent(check, Purpose::Accuracy, outcomes);
  if (attempts_.interrupted()) return;
  const Condition condition = condition_of(outcomes);
  if (condition == Condition::RunnerFault || condition == Condition::Unattributed) check.abandon();
  check.evidence.accuracy = std::move(outcomes);
}

std::optional<double> Sampler::read_control() {
  const auto sample = control_.execute(attempts_);
  return sample ? control_.shift(*sample) : std::nullopt;
}

}  // namespace kernelgate
