#include "gate/check/check_result.h"

#include <fmt/format.h>

#include <algorithm>

#include "gate/baselines/gate_changes.h"
#include "gate/verdict/comparable.h"
#include "gate/verdict/lost_rows.h"
#include "gate/verdict/result_rows.h"
#include "gate/verdict/wording.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

void add_once(std::vector<std::string>& notes, const std::string& note) {
  if (std::ranges::count(notes, note) == 0) notes.push_back(note);
}

std::string remedy(const Finding& finding, const Trial& trial, bool out_of_time) {
  switch (finding.doubt) {
    case Doubt::Erratic:
      return "the slowdown is erratic, as when the GPU is shared. Run again on a quiet machine, or "
             "give a base build";
    case Doubt::MachineMoved:
      return fmt::format(
          "the machine itself changed speed by about {}, and only a base build can tell that "
          "apart. "
          "Give one, or run again when the machine is as it was",
          format_change(speed_change(finding.machine)));
    case Doubt::GpuState:
      return "the GPU was busy, or at another performance level than for the baseline. Free or "
             "reset it, or give a base build";
    case Doubt::Noise:
      break;
  }
  if (out_of_time) return "the time budget ran out. Raise budget.time";
  return fmt::format(
      "too noisy for its tolerance. Raise budget.rounds or the tolerance, quiet the machine{}",
      trial.witness == Witness::Base ? "" : ", or give a base build");
}

/// A row is due if the baseline has it, unless the base shows that it was lost before this change.
std::vector<Metric> lost_in(const Trial& trial) {
  const Track& track = trial.tracks.front();
  const bool paired = trial.witness == Witness::Base && !track.witness.empty();
  if (trial.baseline == nullptr && !paired) return {};
  const auto base = paired ? std::span(track.witness) : std::span(&trial.baseline->typical, 1);
  return lost_rows(trial.baseline != nullptr ? trial.baseline->metrics : metrics_of({}, base), base,
                   track.now, trial.rules);
}

void doubt_if_gpus_differ(Trial& trial) {
  for (const Track& track : trial.tracks) {
    if (track.basis != Witness::Base || trial.ended || trial.result.status == Status::Regressed)
      continue;
    for (const auto& difference : gpu_differences({}, track.witness, {}, track.fresh())) {
      trial.result.status = Status::Inconclusive;
      trial.result.reason = "not compared with the base, because " + difference;
    }
  }
}

bool gates(const Finding& finding) {
  return finding.measure.gates;
}

class Conclusion {
 public:
  Conclusion(const Job& job, const Examiner& examiner, bool out_of_time)
      : job_(job), examiner_(examiner), out_of_time_(out_of_time) {}

  WorkloadResult result_of(Trial& trial) {
    WorkloadResult& result = trial.result;
    const Workload& workload = *trial.workload;
    result.id = workload.id;
    result.name = workload.name;
    result.params = workload.params;
    result.batch = workload.batch;
    result.target = job_.origin.target;
    result.gate = workload.gate;

    Findings findings;
    for (const Track& track : trial.tracks) {
      if (!trial.ended)
        findings.insert(findings.end(), track.findings.begin(), track.findings.end());
    }
    set_status(trial, findings);
    add_metrics(result, findings);
    for (const Track& track : trial.tracks) add_evidence(trial, track, findings);
    if (result.status == Status::Regressed) result.reason = regression_reason(result, findings);
    doubt_if_gpus_differ(trial);
    refuse_if_idle(result);
    if (!trial.ended) add_lost_rows(result, lost_in(trial), trial.tracks.front().now);
    add_flags(trial, findings);
    add_notes(trial, findings);
    StringMap values = job_.vars;
    values.insert(workload.params.begin(), workload.params.end());
    values.insert({{"root", "."}, {"side", "new"}, {"scratch", "/tmp"}});
    add_advice(result, shell_line(workload.command.arguments(values)),
               workload.profiler == Profiler::Rocprofv3);
    return std::move(result);
  }

  [[nodiscard]] const std::vector<std::string>& job_notes() const { return job_notes_; }

 private:
  void set_status(Trial& trial, const Findings& findings) const {
    WorkloadResult& result = trial.result;
    const Call call = overall_call(findings);
    const bool unfinished = std::ranges::any_of(trial.tracks, &Track::open);
    const bool accuracy_due = trial.workload->accuracy && result.accuracy == Accuracy::None;
    if (trial.ended && (*trial.ended != Status::New || !accuracy_due)) {
      result.status = *trial.ended;
    } else if (call != Call::Slower && examiner_.attempts().interrupted() &&
               (unfinished || accuracy_due)) {
      result.status = trial.tracks.front().now.empty() ? Status::Missing : Status::Inconclusive;
      result.reason = kInterruptedReason;
    } else if (call == Call::Open) {
      const Finding& finding = most_doubtful(findings);
      result.status = Status::Inconclusive;
      result.reason =
          fmt::format("{}: {}", describe_doubt(finding), remedy(finding, trial, out_of_time_));
    } else if (call != Call::Slower && unfinished) {
      result.status = Status::Inconclusive;
      result.reason =
          "the budget ended before it was measured beside its witness. Raise budget.rounds or "
          "budget.time";
    } else if (std::ranges::none_of(findings, gates)) {
      result.status = Status::New;
      result.reason =
          "nothing that it measures is in its baseline; update that with `kernelgate baseline "
          "update`";
    } else {
      result.status = status_of(call);
    }
  }

  void add_evidence(Trial& trial, const Track& track, const Findings& findings) const {
    WorkloadResult& result = trial.result;
    const bool compared = !trial.ended && !track.findings.empty();
    const bool paired = compared && track.basis == Witness::Base;
    const size_t count = compared ? track.findings.front().measure.now.size() : track.now.size();
    const auto now = std::span(track.now).last(std::min(count, track.now.size()));
    std::span<const Sample> base;
    if (paired) base = track.witness;
    if (compared && !paired) base = {&trial.baseline->typical, 1};
    add_unmatched_metrics(result, *trial.workload, trial.rules, now);
    add_kernels(result, trial.rules, findings, base, now);

    for (const Finding& finding : track.findings) {
      const auto row = std::ranges::find(result.metrics, finding.measure.name, &MetricResult::name);
      if (compared && finding.measure.overall() && row != result.metrics.end())
        row->witness = track.basis;
    }

    // The first track speaks for the workload, unless a later one decided it.
    const bool decisive = compared && status_of(overall_call(track.findings)) == result.status;
    const Track& first = trial.tracks.front();
    if (&track != &first && (!decisive || status_of(overall_call(first.findings)) == result.status))
      return;
    result.new_executions = static_cast<int>(now.size());
    if (!compared) return;
    result.witness = track.basis;
    result.base_executions = paired ? static_cast<int>(base.size()) : trial.baseline->executions;
    result.compared_with = paired ? examiner_.base_commit() : trial.baseline->origin.commit;
  }

  void add_flags(Trial& trial, const Findings& findings) const {
    WorkloadResult& result = trial.result;
    const auto stored = job_.baselines.find(result.id);
    if (stored != job_.baselines.end() && !stored->second.typical.ok() &&
        !trial.tracks.back().now.empty()) {
      result.flags.insert(Flag::Fixed);
      result.notes.emplace_back("Fixed: it failed in the baseline.");
    }
    if (result.status != Status::Pass && result.status != Status::Improved) return;

    const auto rose = [](const Measure& measure) {
      return measure.now.front() - measure.base.front() > measure.limit;
    };
    const auto was_excused = [](const Finding& finding) {
      return finding.accepted > 0 &&
             finding.shift.size.value + finding.accepted > finding.measure.limit;
    };
    if (std::ranges::any_of(accepted_measures(job_, trial), rose) ||
        std::ranges::any_of(findings, was_excused)) {
      result.flags.insert(Flag::Accepted);
      result.reason = "slower than before, and accepted by the baseline that this change brings";
    }
    for (const Track& track : trial.tracks) {
      const auto stale = std::ranges::find_if(track.against_baseline, [](const Finding& finding) {
        return gates(finding) &&
               (finding.shift.best_gap > finding.measure.limit ||
                (finding.measure.overall() && finding.shift.size.value < -finding.measure.limit));
      });
      if (track.basis != Witness::Base || stale == track.against_baseline.end() ||
          result.status == Status::Improved)
        continue;
      result.flags.insert(Flag::StaleBaseline);
      if (!result.reason.empty()) continue;
      result.reason = fmt::format(
          "{} than its baseline, but so is the base; update the baseline on the main branch",
          stale->shift.best_gap > 0 ? "slower" : "faster");
    }
  }

  void add_notes(Trial& trial, const Findings& findings) {
    WorkloadResult& result = trial.result;
    if (!std::ranges::all_of(findings, gates) && trial.workload->profiler != Profiler::None) {
      result.notes.emplace_back(
          "Its kernels have no window on both sides, so they only explain. To have them gate, give "
          "`window` or `per`.");
    } else if (result.window == "all" && trial.workload->profiler != Profiler::None &&
               trial.workload->summary.window.kind != Window::Kind::All && result.change) {
      result.notes.push_back(
          fmt::format("Kernel figures are for the whole trace: the window '{}' was not found alike "
                      "on both sides.",
                      trial.workload->summary.window.text()));
    }
    const auto busy = std::ranges::count_if(trial.record.samples, [](const Sample& sample) {
      return sample.machine && sample.machine->busy;
    });
    if (busy > 0)
      result.notes.push_back(fmt::format("The GPU was in use by others before {}.",
                                         count_of(static_cast<size_t>(busy), "execution")));
    if (result.witness == Witness::Base && !trial.differences.empty()) {
      result.notes.push_back(
          fmt::format("Its baseline was not used, because {}.", join(trial.differences, "; ")));
    }
    if (trial.baseline == nullptr || result.witness == Witness::Base) return;
    for (const auto& note : environment_notes(trial.baseline->origin, job_.origin))
      add_once(job_notes_, note);
    if (result.status != Status::Regressed) return;
    result.notes.push_back(
        fmt::format("The baseline's age is not ruled out: it is from {}, and a commit since then "
                    "may be the cause. "
                    "A base build (--base-dir or base.build) would tell.",
                    trial.baseline->origin.date.substr(0, 10)));
    if (result.witness == Witness::None) {
      result.notes.emplace_back(
          "No witness ran beside it. A control or a base build would rule out a steadily slower "
          "machine.");
    }
  }

  const Job& job_;
  const Examiner& examiner_;
  bool out_of_time_;
  std::vector<std::string> job_notes_;
};

}  // namespace

Checked conclude(const Job& job, std::vector<Trial>& trials, const Examiner& examiner,
                 bool out_of_time) {
  Checked checked{{.origin = job.origin,
                   .seed = job.seed,
                   .false_alarm_rate = job.policy.false_alarm_rate,
                   .gate_changes = baseline_changes(job),
                   .notes = examiner.notes()},
                  {job.origin, !examiner.attempts().interrupted()}};
  Conclusion conclusion(job, examiner, out_of_time);
  for (Trial& trial : trials) {
    checked.report.workloads.push_back(conclusion.result_of(trial));
    trial.record.renamed_from = trial.workload->renamed_from;
    trial.record.inconclusive = checked.report.workloads.back().status == Status::Inconclusive;
    if (!trial.record.samples.empty()) checked.run.workloads.push_back(std::move(trial.record));
  }
  if (const auto& control = examiner.control_record()) checked.run.workloads.push_back(*control);
  for (const auto& note : conclusion.job_notes()) checked.report.notes.push_back(note);
  checked.report.verdict = verdict_of(checked.report.workloads);
  return checked;
}

}  // namespace kernelgate
