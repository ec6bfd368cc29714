#include "gate/check/sampler.h"

#include <algorithm>
#include <utility>

#include "gate/baselines/gate_changes.h"
#include "gate/check/estimated_rates.h"

namespace kernelgate {
namespace {

/// How often a workload that is known to be flaky may run out of retries for one sample.
constexpr int kAttemptsIfFlaky = 3;
/// The base's successes, between the change's failures, that rule out a passing fault.
constexpr int kWorkedToConfirm = 3;
/// The successes that a check wants beside a lone crash, which a crash in one execution of three
/// reaches once in 25 times.
constexpr int kWorkedAfterOneCrash = 9;

/// A baseline that the change brings along accepts a slowdown, but no new failure.
Tally recorded(const Precedents& precedents, const std::string& id, Purpose purpose) {
  const Baseline* baseline = find_baseline(precedents.baselines, id);
  if (const auto& earlier = precedents.earlier_baselines) {
    const Baseline* before = find_baseline(*earlier, id);
    if (before != nullptr && before->tally(purpose).worked > 0) baseline = before;
  }
  return baseline == nullptr ? Tally{} : baseline->tally(purpose);
}

Outcomes& outcomes_of(WorkloadCheck& check, Purpose purpose) {
  if (purpose == Purpose::Accuracy) return check.evidence.accuracy;
  return purpose == check.series.front().purpose ? check.evidence.timing : check.evidence.profiling;
}

bool can_serve(const Workload& own, const Workload& workload, Purpose purpose) {
  if (purpose == Purpose::Accuracy) return own.accuracy.has_value();
  const auto is_changed = [&](const Metric& metric) {
    const auto old = std::ranges::find(own.metrics, metric.name, &Metric::name);
    return old != own.metrics.end() && (old->unit != metric.unit || old->better != metric.better);
  };
  return std::ranges::count(timing_purposes(own), purpose) > 0 &&
         std::ranges::none_of(workload.metrics, is_changed);
}

/// Whether another round could change whose fault a failure is.
bool wants_round(const Outcomes& outcomes) {
  const Sample& failure = outcomes.now.last;
  const bool base_works = outcomes.base.worked > 0;
  switch (condition_of(outcomes)) {
    case Condition::Intermittent:
      return true;
    case Condition::Flaky:
      return outcomes.crashed_once() && outcomes.now.worked < kWorkedAfterOneCrash &&
             outcomes.base.failed + outcomes.baseline.failed == 0;
    case Condition::RunnerFault:
      return failure.suspect == Suspect::Runner && base_works;
    case Condition::NewFailure:
      // A baseline shows whether timing was flaky before, but has just one accuracy check.
      return failure.outcome != Outcome::Error && base_works &&
             outcomes.base.worked < kWorkedToConfirm;
    default:
      return false;
  }
}

bool agrees_with_baseline(const ExecutionSeries& series) {
  return !series.open ||
         (!series.findings.empty() && overall_decision(series.findings) == Decision::Pass);
}

/// Estimated rates stand in until the change has run twice without the profiler.
void add_execution(WorkloadCheck& check, ExecutionSeries& series, Sample sample) {
  ExecutionSeries& rates = check.series.front();
  if (check.estimates_rates && sample.profiled && rates.open && check.baseline != nullptr &&
      rates.estimated() == rates.now.size()) {
    if (auto estimate = estimated_rates(*check.workload, *check.baseline, sample)) {
      check.evidence.timing.now.add(*estimate);
      rates.now.push_back(std::move(*estimate));
    }
  }
  series.now.push_back(std::move(sample));
  if (rates.now.size() - rates.estimated() > 1)
    std::erase_if(rates.now, [](const Sample& each) { return each.estimated; });
}

}  // namespace

Sampler::Sampler(const CheckJob& job, const CheckHooks& hooks)
    : job_(job),
      hooks_(hooks),
      attempts_(hooks.execute, job.policy.budget.retries),
      control_(job),
      random_(job.seed) {
  for (const Workload& workload : job.workloads) {
    const Baseline* baseline = find_baseline(job.precedents.baselines, workload.id);
    if (baseline != nullptr && definition_differences(*baseline, workload).empty())
      attempts_.expect_rows(workload.id, baseline->metrics);
  }
}

BaseBuild::State Sampler::base_state() {
  if (!base_)
    base_ = hooks_.provide_base && !attempts_.interrupted() ? hooks_.provide_base() : BaseBuild{};
  if (base_->state == BaseBuild::State::Interrupted) {
    attempts_.interrupt();
    base_ = BaseBuild{};
  }
  return base_->state;
}

Sample Sampler::attempt(WorkloadCheck& check, Side side, Purpose purpose, Retry retry) {
  const BaseDefinition* own = side == Side::Base ? check.base_definition_for(purpose) : nullptr;
  Attempt made = attempts_.make(
      {own != nullptr ? &own->workload : check.workload, side, purpose, check.preparation}, retry);
  if (!attempts_.interrupted()) made.retried.push_back(made.sample);
  Outcomes& outcomes = outcomes_of(check, purpose);
  for (const Sample& sample : made.retried) {
    (side == Side::New ? outcomes.now : outcomes.base).add(sample);
    if (purpose == Purpose::Accuracy) continue;
    ++check.executions;
    // A run's last sample says whether the workload was given up, which a repeat must not alter.
    auto& samples = check.run.samples;
    if (side == Side::New)
      samples.insert(samples.end() - (retry == Retry::No && !samples.empty() ? 1 : 0), sample);
  }
  if (!made.sample.borrowed.empty()) {
    outcomes.base = {};
    outcomes.base_fault = check.evidence.base_fault = made.sample.borrowed;
  }
  return std::move(made.sample);
}

Sample Sampler::attempt_base(WorkloadCheck& check, Purpose purpose) {
  Sample sample = attempt(check, Side::Base, purpose, Retry::Yes);
  Tally& base = outcomes_of(check, purpose).base;
  const BaseDefinition* own = job_.precedents.base_definition_of(check.workload->id);
  if (!base.always_failed() || own == nullptr ||
      !can_serve(own->workload, *check.workload, purpose) || !check.switched.insert(purpose).second)
    return sample;
  if (check.base_definitions.erase(purpose) == 0) check.base_definitions[purpose] = own;
  base = {};
  return attempt(check, Side::Base, purpose, Retry::Yes);
}

void Sampler::spare_base_the_edit(WorkloadCheck& check) const {
  const BaseDefinition* own = job_.precedents.base_definition_of(check.workload->id);
  if (own == nullptr || !own->edits_only_env) return;
  const Findings findings = against_baseline_in_any_env(job_.precedents, check);
  const auto is_slower = [](const Finding& each) { return each.gates() && each.leans_slower(); };
  if (findings.empty() ? own->target_is_new : std::ranges::none_of(findings, is_slower)) return;
  for (const Purpose purpose : timing_purposes(*check.workload)) {
    if (!check.switched.contains(purpose) && can_serve(own->workload, *check.workload, purpose))
      check.base_definitions[purpose] = own;
  }
}

std::string Sampler::base_fault(const WorkloadCheck& check) const {
  using enum BaseBuild::State;
  if (base_->state == Failed && job_.precedents.outdated.contains(check.workload->id))
    return "its baseline is not of the base commit, so it cannot convict the change. " +
           base_->note;
  return base_->state == SameCode || base_->state == Unavailable ? base_->note : "";
}

bool Sampler::sample_change(WorkloadCheck& check, ExecutionSeries& series) {
  Outcomes& outcomes = outcomes_of(check, series.purpose);
  for (int tries = 1; true; ++tries) {
    Sample sample = attempt(check, Side::New, series.purpose, Retry::Yes);
    if (sample.ok()) {
      add_execution(check, series, std::move(sample));
      return true;
    }
    attribute_failures(check, series.purpose);
    if (attempts_.interrupted()) return false;
    if (tries == kAttemptsIfFlaky || condition_of(outcomes) != Condition::Flaky) break;
  }
  outcomes.gave_up = true;
  series.open = false;
  if (&outcomes == &check.evidence.timing) check.abandon();
  return false;
}

void Sampler::try_profiled(WorkloadCheck& check) {
  Sample sample = attempt(check, Side::New, Purpose::Kernels, Retry::No);
  if (sample.ok() && !sample.unsound())
    return add_execution(check, check.series.back(), std::move(sample));
  check.estimates_rates = false;
}

bool Sampler::sample_witness(WorkloadCheck& check, ExecutionSeries& series) {
  if (check.witness == Witness::Base) {
    if (auto sample = sample_base(check, series.purpose)) {
      series.base.push_back(std::move(*sample));
      return true;
    }
  } else if (const auto shift = control_.execute(attempts_)) {
    series.control.push_back(*shift);
    return true;
  }
  if (!attempts_.interrupted()) replace_witness(check, series);
  return false;
}

std::optional<Sample> Sampler::sample_base(WorkloadCheck& check, Purpose purpose) {
  Sample sample = attempt_base(check, purpose);
  if (!sample.borrowed.empty()) return std::nullopt;
  if (sample.ok()) return sample;
  if (!attempts_.interrupted()) check.base_failure = std::move(sample);
  return std::nullopt;
}

void Sampler::replace_witness(WorkloadCheck& check, ExecutionSeries& series) {
  if (check.witness != Witness::Base) return choose_witness(check, Witness::None);
  if (check.baseline != nullptr || &series == &check.series.front())
    return choose_witness(check, Witness::Control);
  // Only the base's profiled executions fail, and its others are all that the rate has.
  series.open = false;
  const std::string& fault = check.evidence.base_fault;
  check.evidence.caveats = {
      {Difference::Kind::BaseUnavailable, fault.empty() ? check.base_failure->message : fault}};
}

void Sampler::choose_witness(WorkloadCheck& check, Witness best) {
  for (ExecutionSeries& series : check.series) {
    if (!series.open) continue;
    series.control.clear();
    if (series.base.empty()) continue;
    series.base.clear();
    series.findings = std::exchange(series.against_baseline, {});
  }
  check.wealth = std::min(check.wealth, 1.0);
  const auto base = best == Witness::Base ? base_state() : BaseBuild::State::Absent;
  const bool has_control = best != Witness::None && control_.state() == Control::State::Ready;
  check.witness = has_control ? Witness::Control : Witness::None;
  if (base == BaseBuild::State::Ready) {
    check.witness = Witness::Base;
    spare_base_the_edit(check);
  }

  Evidence& evidence = check.evidence;
  evidence.reference = check.witness == Witness::Base ? Reference::Base : Reference::Baseline;
  if (check.witness == Witness::Base || attempts_.interrupted()) return;
  if (best == Witness::Base) evidence.base_fault = base_fault(check);
  if (!evidence.base_fault.empty() && !std::ranges::all_of(check.series, agrees_with_baseline)) {
    evidence.reference = Reference::BaseRunsNewCode;
  } else if (!check.baseline_differences.empty()) {
    evidence.differences = check.baseline_differences;
  } else if (check.baseline == nullptr) {
    evidence.reference = missing_reference(check);
  } else {
    return;
  }
  check.abandon();
}

Reference Sampler::missing_reference(const WorkloadCheck& check) const {
  const Outcomes& timing = check.evidence.timing;
  // The change has mended a failure, if the base fails as the baseline records.
  if (timing.base.always_failed() &&
      condition_of({.now = timing.base, .baseline = timing.baseline}) == Condition::KnownFailure)
    return Reference::FailedOnBase;
  const bool base_was_due = job_.precedents.in_base_suite.contains(check.workload->id) ||
                            timing.base.last.outcome == Outcome::Unavailable;
  return base_was_due ? Reference::BaseDidNotRun : Reference::NoBaseline;
}

bool Sampler::base_can_testify(WorkloadCheck& check, Outcomes& outcomes) {
  if (base_state() != BaseBuild::State::Ready) outcomes.base_fault = base_fault(check);
  if (base_state() != BaseBuild::State::Ready || !outcomes.base_fault.empty()) return false;
  // A workload that the change adds cannot run on the base, and is no less broken for that.
  if (!job_.precedents.added.contains(check.workload->id)) return true;
  outcomes.baseline = {};
  return false;
}

void Sampler::ask_base(WorkloadCheck& check, Purpose purpose) {
  attempt_base(check, purpose);
  // An outage may have ended just before the base's turn.
  const Outcomes& outcomes = outcomes_of(check, purpose);
  if (outcomes.base.worked > 0 && condition_of(outcomes) == Condition::NewFailure &&
      !wants_round(outcomes))
    attempt(check, Side::New, purpose, Retry::No);
}

void Sampler::attribute_failures(WorkloadCheck& check, Purpose purpose) {
  Outcomes& outcomes = outcomes_of(check, purpose);
  const Sample& failure = outcomes.now.last;
  if (outcomes.now.failed == 0 || attempts_.interrupted() || failure.is_certainly_the_runners())
    return;
  outcomes.baseline = check.baseline_differences.empty()
                          ? recorded(job_.precedents, check.workload->id, purpose)
                          : Tally{};
  // The base may have mended a failure that an older baseline records.
  const bool asks_base = job_.pairing.always || job_.pairing.base_is_named ||
                         job_.precedents.outdated.contains(check.workload->id);
  if (condition_of(outcomes) == Condition::KnownFailure && !asks_base) return;

  const Budget& budget = job_.policy.budget;
  for (int round = 0; !attempts_.interrupted(); ++round) {
    const bool needs_base =
        outcomes.now.worked == 0 || (wants_round(outcomes) && !outcomes.crashed_once());
    if (needs_base && base_can_testify(check, outcomes) && outcomes.base.executions() == 0)
      ask_base(check, purpose);
    const bool paired = needs_base && base_can_testify(check, outcomes);
    const bool can_tell = paired || outcomes.crashed_once() || outcomes.baseline.sometimes_failed();
    if (!wants_round(outcomes) || !can_tell || round == budget.rounds ||
        repeat_seconds_ >= budget.time_s)
      return;
    const double start = attempts_.seconds();
    const bool base_first = random_() % 2 == 0;
    if (paired && base_first) attempt(check, Side::Base, purpose, Retry::No);
    attempt(check, Side::New, purpose, Retry::No);
    if (paired && !base_first) attempt(check, Side::Base, purpose, Retry::No);
    outcomes.alternated |= paired;
    repeat_seconds_ += attempts_.seconds() - start;
  }
}

void Sampler::check_accuracy(WorkloadCheck& check) {
  if (!check.workload->accuracy) return;
  Outcomes& outcomes = check.evidence.accuracy;
  const Baseline* stored = find_baseline(job_.precedents.baselines, check.workload->id);
  if (stored != nullptr) outcomes.baseline = stored->tally(Purpose::Accuracy);
  const Sample sample = attempt(check, Side::New, Purpose::Accuracy, Retry::Yes);
  attribute_failures(check, Purpose::Accuracy);
  if (attempts_.interrupted()) {
    outcomes = {};
  } else if (sample.outcome != Outcome::Unavailable) {
    check.run.accuracy = sample;
    check.run.accuracy_tally = outcomes.now;
  }
}

}  // namespace kernelgate
