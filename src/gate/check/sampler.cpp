#include "gate/check/sampler.h"

#include <fmt/format.h>

#include "gate/verdict/comparable.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr std::string_view kSameCode =
    "the base ran the new code: base.identity prints the same on both sides. "
    "Make the commands and env find the build through {root}";

/// Every Python exception exits with 1, so its type has to agree too.
bool fail_alike(const Sample& one, const Sample& other) {
  static const Regex kException(R"(^([\w.]+(?:Error|Exception))\b)");
  return one.message == other.message &&
         kException.last_capture(one.log_tail) == kException.last_capture(other.log_tail);
}

void note_retries(WorkloadCheck& check, const Attempt& attempt) {
  if (!attempt.flaky()) return;
  if (check.result.flags.insert(Flag::Flaky).second) {
    check.result.notes.push_back(
        fmt::format("Worked on a retry, after: {}.", attempt.retried.front().message));
  }
}

}  // namespace

Sampler::Sampler(const Job& job, const CheckHooks& hooks)
    : job_(job), hooks_(hooks), attempts_(hooks.execute, job.policy.budget.retries) {
  if (!job.control) return;
  const auto stored = job.baselines.find(job.control->id);
  if (stored == job.baselines.end() || !stored->second.typical.ok()) {
    control_note_ =
        "The control has no baseline, so it is no witness. Run `kernelgate baseline update`.";
    return;
  }
  auto differences = definition_differences(stored->second, *job.control);
  if (differences.empty()) differences = gpu_differences(stored->second.origin, {}, job.origin, {});
  if (differences.empty()) {
    control_baseline_ = &stored->second;
  } else {
    control_note_ = fmt::format("The control is no witness, because its baseline differs: {}.",
                                join(differences, "; "));
  }
}

const BaseBuild& Sampler::base() {
  if (!base_)
    base_ = hooks_.provide_base && !attempts_.interrupted() ? hooks_.provide_base() : BaseBuild{};
  if (base_->state == BaseBuild::State::Interrupted) {
    attempts_.interrupt();
    base_ = BaseBuild{};
  }
  return *base_;
}

bool Sampler::sample_change(WorkloadCheck& check, ExecutionSeries& series) {
  Attempt attempt = attempts_.make({check.workload, Side::New, series.purpose, check.preparation});
  auto& recorded = check.record.samples;
  recorded.insert(recorded.end(), attempt.retried.begin(), attempt.retried.end());
  if (attempt.sample.outcome == Outcome::Interrupted) return false;
  recorded.push_back(attempt.sample);
  check.result.executions += static_cast<int>(attempt.retried.size()) + 1;
  note_retries(check, attempt);
  if (!attempt.sample.ok()) {
    end_with_failure(check, series, attempt.sample);
    return false;
  }
  series.now.push_back(std::move(attempt.sample));
  return true;
}

bool Sampler::sample_round(WorkloadCheck& check, ExecutionSeries& series, bool witness_first) {
  if (check.witness == Witness::None) return sample_change(check, series);
  if (!witness_first && !sample_change(check, series)) return false;
  auto witness = sample_witness(check, series);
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

std::optional<Sample> Sampler::sample_witness(WorkloadCheck& check, const ExecutionSeries& series) {
  if (check.witness == Witness::Control) {
    Sample sample = run_control();
    return control_shift(sample) ? std::optional(std::move(sample)) : std::nullopt;
  }
  Attempt attempt = attempts_.make({check.workload, Side::Base, series.purpose, check.preparation});
  if (attempt.sample.outcome == Outcome::Interrupted) return std::nullopt;
  check.result.executions += static_cast<int>(attempt.retried.size()) + 1;
  if (attempt.sample.ok()) return std::move(attempt.sample);
  check.result.notes.push_back(fmt::format("The base cannot run it: {}.", attempt.sample.message));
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
  check.witness =
      best != Witness::None && control_baseline_ != nullptr ? Witness::Control : Witness::None;
  if (best == Witness::Base && base().state == BaseBuild::State::SameCode) {
    check.end(Status::Inconclusive, std::string(kSameCode));
  } else if (best == Witness::Base && base().state == BaseBuild::State::Ready) {
    check.witness = Witness::Base;
  } else if (!check.differences.empty()) {
    check.end(
        Status::Inconclusive,
        fmt::format(
            "not compared with its baseline, because {}. Update the baseline, or give a base build",
            join(check.differences, "; ")));
  } else if (attempts_.interrupted()) {
    return;
  } else if (check.baseline == nullptr && job_.in_base_suite.contains(check.workload->id)) {
    check.end(Status::Inconclusive,
              "not compared: it has no baseline, and the base did not run it. Is the base built? "
              "base.build or --build builds it");
  } else if (check.baseline == nullptr) {
    check.end(Status::New, "no baseline; record one with `kernelgate baseline update`");
  }
}

Sampler::Precedent Sampler::precedent_of(WorkloadCheck& check, Purpose purpose,
                                         const Sample& failure) {
  const auto outcome_in = [&](const Baselines& baselines) -> std::optional<Outcome> {
    const auto found = baselines.find(check.workload->id);
    if (found == baselines.end() || !check.differences.empty()) return std::nullopt;
    const Baseline& baseline = found->second;
    if (purpose == Purpose::Accuracy) return baseline.accuracy;
    return baseline.fails_since ? Outcome::Error : baseline.typical.outcome;
  };
  // A baseline that the change brings along accepts a slowdown, but no new failure.
  auto stored = job_.earlier_baselines ? outcome_in(*job_.earlier_baselines) : std::nullopt;
  if (stored != Outcome::Ok) stored = outcome_in(job_.baselines);
  const bool in_baseline = stored && excuses(*stored, failure.outcome);
  // An old failure is not worth a build in every job.
  if ((stored == failure.outcome && !job_.always_pair && !job_.base_is_built) ||
      base().state == BaseBuild::State::Absent)
    return {in_baseline};
  if (base().state == BaseBuild::State::SameCode) return {false, std::string(kSameCode)};
  const Sample before =
      attempts_.make({check.workload, Side::Base, purpose, check.preparation}).sample;
  // A workload that the change adds cannot run on the base, and is no less broken for that.
  if (!excuses(before.outcome, failure.outcome) || job_.added.contains(check.workload->id))
    return {};
  if (before.outcome == Outcome::Error && !fail_alike(before, failure) && !in_baseline)
    return {false, "the base fails in another way, so it cannot tell whose fault that is: " +
                       before.message};
  if (stored == Outcome::Ok)
    check.result.notes.emplace_back(
        "It worked in its baseline, and now fails on the base too. Check the runner and the main "
        "branch.");
  return {true};
}

void Sampler::end_with_failure(WorkloadCheck& check, const ExecutionSeries& series,
                               const Sample& failure) {
  check.result.log_tail = failure.log_tail;
  if (failure.outcome == Outcome::Unavailable)
    return check.end(Status::Inconclusive, failure.message);
  if (!series.now.empty()) {
    check.result.flags.insert(Flag::Flaky);
    return check.end(Status::Inconclusive,
                     fmt::format("it worked at first, then kept failing: {}", failure.message));
  }
  const auto [known, doubt] = precedent_of(check, series.purpose, failure);
  if (!doubt.empty())
    return check.end(Status::Inconclusive, fmt::format("{}; and {}", failure.message, doubt));
  if (attempts_.interrupted()) return;
  if (known) check.result.flags.insert(Flag::KnownFailure);
  check.end(Status::Error, failure.message);
}

void Sampler::check_accuracy(WorkloadCheck& check) {
  if (!check.workload->accuracy) return;
  const Attempt attempt =
      attempts_.make({check.workload, Side::New, Purpose::Accuracy, check.preparation});
  const Sample& sample = attempt.sample;
  if (sample.outcome == Outcome::Interrupted) return;
  if (sample.outcome == Outcome::Unavailable)
    return check.ended ? void() : check.end(Status::Inconclusive, sample.message);
  note_retries(check, attempt);
  WorkloadResult& result = check.result;
  check.record.accuracy = sample;
  result.accuracy_message = sample.message;
  result.accuracy_log_tail = sample.log_tail;
  if (sample.ok()) {
    result.accuracy = Accuracy::Pass;
    const auto stored = job_.baselines.find(check.workload->id);
    if (stored != job_.baselines.end() &&
        stored->second.accuracy.value_or(Outcome::Ok) != Outcome::Ok) {
      result.flags.insert(Flag::Fixed);
      result.accuracy_message = "fixed: it failed in the baseline";
    }
    return;
  }
  const auto [known, doubt] = precedent_of(check, Purpose::Accuracy, sample);
  if (attempts_.interrupted()) return;
  if (!doubt.empty())
    return check.end(Status::Inconclusive,
                     fmt::format("accuracy {}; and {}", sample.message, doubt));
  result.accuracy = sample.outcome == Outcome::Inaccurate ? Accuracy::Fail : Accuracy::Error;
  if (!known) return;
  result.accuracy = Accuracy::KnownFailure;
  // On an error the flag speaks of the crash.
  if (check.ended != Status::Error) result.flags.insert(Flag::KnownFailure);
}

Sample Sampler::run_control() {
  if (control_baseline_ == nullptr || !job_.control) return {Outcome::Unavailable};
  Sample sample =
      attempts_.make({&*job_.control, Side::New, screening_purposes(*job_.control).front()}).sample;
  if (sample.outcome == Outcome::Interrupted) return sample;
  if (!control_record_) control_record_ = {*job_.control};
  control_record_->samples.push_back(sample);
  if (!control_shift(sample)) {
    control_note_ = fmt::format("The control is no witness: {}.",
                                sample.ok() ? "its baseline lacks the metric" : sample.message);
    control_baseline_ = nullptr;
  }
  return sample;
}

std::optional<double> Sampler::read_control() {
  return control_shift(run_control());
}

std::optional<double> Sampler::control_shift(const Sample& sample) const {
  if (!sample.ok() || !job_.control) return std::nullopt;
  const auto quantities = quantities_of(*job_.control, Rules({}, {}, ""),
                                        job_.baselines.at(job_.control->id), {&sample, 1});
  if (quantities.empty()) return std::nullopt;
  return quantities[0].now[0] - quantities[0].base[0];
}

std::vector<std::string> Sampler::notes() const {
  std::vector<std::string> notes;
  if (base_ && !base_->note.empty()) notes.push_back(base_->note);
  if (!control_note_.empty() && base_ && base_->state == BaseBuild::State::Absent)
    notes.push_back(control_note_);
  return notes;
}

}  // namespace kernelgate
