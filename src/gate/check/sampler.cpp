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

void note_retries(Trial& trial, const Attempt& attempt) {
  if (!attempt.flaky()) return;
  if (trial.result.flags.insert(Flag::Flaky).second) {
    trial.result.notes.push_back(
        fmt::format("Worked on a retry, after: {}.", attempt.retried.front().message));
  }
}

}  // namespace

Examiner::Examiner(const Job& job, const Lab& lab)
    : job_(job), lab_(lab), attempts_(lab.execute, job.policy.budget.retries) {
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

const BaseBuild& Examiner::base() {
  if (!base_)
    base_ = lab_.provide_base && !attempts_.interrupted() ? lab_.provide_base() : BaseBuild{};
  if (base_->state == BaseBuild::State::Interrupted) {
    attempts_.interrupt();
    base_ = BaseBuild{};
  }
  return *base_;
}

bool Examiner::measure(Trial& trial, Track& track) {
  Attempt attempt = attempts_.make({trial.workload, Side::New, track.purpose, trial.preparation});
  auto& recorded = trial.record.samples;
  recorded.insert(recorded.end(), attempt.retried.begin(), attempt.retried.end());
  if (attempt.sample.outcome == Outcome::Interrupted) return false;
  recorded.push_back(attempt.sample);
  trial.result.executions += static_cast<int>(attempt.retried.size()) + 1;
  note_retries(trial, attempt);
  if (!attempt.sample.ok()) {
    end_with_failure(trial, track, attempt.sample);
    return false;
  }
  track.now.push_back(std::move(attempt.sample));
  return true;
}

bool Examiner::measure_round(Trial& trial, Track& track, bool witness_first) {
  if (trial.witness == Witness::None) return measure(trial, track);
  if (!witness_first && !measure(trial, track)) return false;
  auto witness = measure_witness(trial, track);
  if (!witness) {
    track.now.resize(track.screened + track.witness.size() +
                     (witness_first || attempts_.interrupted() ? 0 : 1));
    if (!attempts_.interrupted())
      choose_witness(trial, trial.witness == Witness::Base ? Witness::Control : Witness::None);
    return false;
  }
  if (witness_first && !measure(trial, track)) return false;
  track.witness.push_back(std::move(*witness));
  return true;
}

std::optional<Sample> Examiner::measure_witness(Trial& trial, const Track& track) {
  if (trial.witness == Witness::Control) {
    Sample sample = run_control();
    return control_shift(sample) ? std::optional(std::move(sample)) : std::nullopt;
  }
  Attempt attempt = attempts_.make({trial.workload, Side::Base, track.purpose, trial.preparation});
  if (attempt.sample.outcome == Outcome::Interrupted) return std::nullopt;
  trial.result.executions += static_cast<int>(attempt.retried.size()) + 1;
  if (attempt.sample.ok()) return std::move(attempt.sample);
  trial.result.notes.push_back(fmt::format("The base cannot run it: {}.", attempt.sample.message));
  return std::nullopt;
}

void Examiner::choose_witness(Trial& trial, Witness best) {
  for (Track& track : trial.tracks) {
    if (!track.open) continue;
    track.screened = track.now.size();
    track.witness.clear();
    track.findings = track.against_baseline;
    track.basis = Witness::None;
  }
  trial.witness =
      best != Witness::None && control_baseline_ != nullptr ? Witness::Control : Witness::None;
  if (best == Witness::Base && base().state == BaseBuild::State::SameCode) {
    trial.end(Status::Inconclusive, std::string(kSameCode));
  } else if (best == Witness::Base && base().state == BaseBuild::State::Ready) {
    trial.witness = Witness::Base;
  } else if (!trial.differences.empty()) {
    trial.end(
        Status::Inconclusive,
        fmt::format(
            "not compared with its baseline, because {}. Update the baseline, or give a base build",
            join(trial.differences, "; ")));
  } else if (attempts_.interrupted()) {
    return;
  } else if (trial.baseline == nullptr && job_.due_on_base.contains(trial.workload->id)) {
    trial.end(Status::Inconclusive,
              "not compared: it has no baseline, and the base did not run it. Is the base built? "
              "base.build or --build builds it");
  } else if (trial.baseline == nullptr) {
    trial.end(Status::New, "no baseline; record one with `kernelgate baseline update`");
  }
}

Examiner::Precedent Examiner::precedent_of(Trial& trial, Purpose purpose, const Sample& failure) {
  const auto outcome_in = [&](const Baselines& baselines) -> std::optional<Outcome> {
    const auto found = baselines.find(trial.workload->id);
    if (found == baselines.end() || !trial.differences.empty()) return std::nullopt;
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
      attempts_.make({trial.workload, Side::Base, purpose, trial.preparation}).sample;
  // A workload that the change adds cannot run on the base, and is no less broken for that.
  if (!excuses(before.outcome, failure.outcome) || job_.added.contains(trial.workload->id))
    return {};
  if (before.outcome == Outcome::Error && !fail_alike(before, failure) && !in_baseline)
    return {false, "the base fails in another way, so it cannot tell whose fault that is: " +
                       before.message};
  if (stored == Outcome::Ok)
    trial.result.notes.emplace_back(
        "It worked in its baseline, and now fails on the base too. Check the runner and the main "
        "branch.");
  return {true};
}

void Examiner::end_with_failure(Trial& trial, const Track& track, const Sample& failure) {
  trial.result.log_tail = failure.log_tail;
  if (failure.outcome == Outcome::Unavailable)
    return trial.end(Status::Inconclusive, failure.message);
  if (!track.now.empty()) {
    trial.result.flags.insert(Flag::Flaky);
    return trial.end(Status::Inconclusive,
                     fmt::format("it worked at first, then kept failing: {}", failure.message));
  }
  const auto [known, doubt] = precedent_of(trial, track.purpose, failure);
  if (!doubt.empty())
    return trial.end(Status::Inconclusive, fmt::format("{}; and {}", failure.message, doubt));
  if (attempts_.interrupted()) return;
  if (known) trial.result.flags.insert(Flag::KnownFailure);
  trial.end(Status::Error, failure.message);
}

void Examiner::check_accuracy(Trial& trial) {
  if (!trial.workload->accuracy) return;
  const Attempt attempt =
      attempts_.make({trial.workload, Side::New, Purpose::Accuracy, trial.preparation});
  const Sample& sample = attempt.sample;
  if (sample.outcome == Outcome::Interrupted) return;
  if (sample.outcome == Outcome::Unavailable)
    return trial.ended ? void() : trial.end(Status::Inconclusive, sample.message);
  note_retries(trial, attempt);
  WorkloadResult& result = trial.result;
  trial.record.accuracy = sample;
  result.accuracy_message = sample.message;
  result.accuracy_log_tail = sample.log_tail;
  if (sample.ok()) {
    result.accuracy = Accuracy::Pass;
    const auto stored = job_.baselines.find(trial.workload->id);
    if (stored != job_.baselines.end() &&
        stored->second.accuracy.value_or(Outcome::Ok) != Outcome::Ok) {
      result.flags.insert(Flag::Fixed);
      result.accuracy_message = "fixed: it failed in the baseline";
    }
    return;
  }
  const auto [known, doubt] = precedent_of(trial, Purpose::Accuracy, sample);
  if (attempts_.interrupted()) return;
  if (!doubt.empty())
    return trial.end(Status::Inconclusive,
                     fmt::format("accuracy {}; and {}", sample.message, doubt));
  result.accuracy = sample.outcome == Outcome::Inaccurate ? Accuracy::Fail : Accuracy::Error;
  if (!known) return;
  result.accuracy = Accuracy::KnownFailure;
  // On an error the flag speaks of the crash.
  if (trial.ended != Status::Error) result.flags.insert(Flag::KnownFailure);
}

Sample Examiner::run_control() {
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

std::optional<double> Examiner::read_control() {
  return control_shift(run_control());
}

std::optional<double> Examiner::control_shift(const Sample& sample) const {
  if (!sample.ok() || !job_.control) return std::nullopt;
  const auto measures = measures_of(*job_.control, Rules({}, {}, ""),
                                    job_.baselines.at(job_.control->id), {&sample, 1});
  if (measures.empty()) return std::nullopt;
  return measures[0].now[0] - measures[0].base[0];
}

std::vector<std::string> Examiner::notes() const {
  std::vector<std::string> notes;
  if (base_ && !base_->note.empty()) notes.push_back(base_->note);
  if (!control_note_.empty() && base_ && base_->state == BaseBuild::State::Absent)
    notes.push_back(control_note_);
  return notes;
}

}  // namespace kernelgate
