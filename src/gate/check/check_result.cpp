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

std::string remedy(const Finding& finding, const WorkloadCheck& check, bool out_of_time) {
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
      check.witness == Witness::Base ? "" : ", or give a base build");
}

/// A row is due if the baseline has it, unless the base shows that it was lost before this change.
std::vector<Metric> lost_in(const WorkloadCheck& check) {
  const ExecutionSeries& series = check.series.front();
  const bool paired = check.witness == Witness::Base && !series.witness.empty();
  if (check.baseline == nullptr && !paired) return {};
  const auto base = paired ? std::span(series.witness) : std::span(&check.baseline->typical, 1);
  return lost_rows(check.baseline != nullptr ? check.baseline->metrics : metrics_of({}, base), base,
                   series.now, check.rules);
}

void doubt_if_gpus_differ(WorkloadCheck& check) {
  for (const ExecutionSeries& series : check.series) {
    if (series.basis != Witness::Base || check.ended || check.result.status == Status::Regressed)
      continue;
    for (const auto& difference : gpu_differences({}, series.witness, {}, series.fresh())) {
      check.result.status = Status::Inconclusive;
      check.result.reason = "not compared with the base, because " + difference;
    }
  }
}

bool gates(const Finding& finding) {
  return finding.quantity.gates;
}

class Conclusion {
 public:
  Conclusion(const Job& job, const Sampler& sampler, bool out_of_time)
      : job_(job), sampler_(sampler), out_of_time_(out_of_time) {}

  WorkloadResult result_of(WorkloadCheck& check) {
    WorkloadResult& result = check.result;
    const Workload& workload = *check.workload;
    result.id = workload.id;
    result.name = workload.name;
    result.params = workload.params;
    result.batch = workload.batch;
    result.target = job_.origin.target;
    result.gate = workload.gate;

    Findings findings;
    for (const ExecutionSeries& series : check.series) {
      if (!check.ended)
        findings.insert(findings.end(), series.findings.begin(), series.findings.end());
    }
    set_status(check, findings);
    add_metrics(result, findings);
    for (const ExecutionSeries& series : check.series) add_evidence(check, series, findings);
    if (result.status == Status::Regressed) result.reason = regression_reason(result, findings);
    doubt_if_gpus_differ(check);
    refuse_if_idle(result);
    if (!check.ended) add_lost_rows(result, lost_in(check), check.series.front().now);
    add_flags(check, findings);
    add_notes(check, findings);
    StringMap values = job_.vars;
    values.insert(workload.params.begin(), workload.params.end());
    values.insert({{"root", "."}, {"side", "new"}, {"scratch", "/tmp"}});
    add_advice(result, shell_line(workload.command.arguments(values)),
               workload.profiler == Profiler::Rocprofv3);
    return std::move(result);
  }

  [[nodiscard]] const std::vector<std::string>& job_notes() const { return job_notes_; }

 private:
  void set_status(WorkloadCheck& check, const Findings& findings) const {
    WorkloadResult& result = check.result;
    const Decision decision = overall_decision(findings);
    const bool unfinished = std::ranges::any_of(check.series, &ExecutionSeries::open);
    const bool accuracy_due = check.workload->accuracy && result.accuracy == Accuracy::None;
    if (check.ended && (*check.ended != Status::New || !accuracy_due)) {
      result.status = *check.ended;
    } else if (decision != Decision::Slower && sampler_.attempts().interrupted() &&
               (unfinished || accuracy_due)) {
      result.status = check.series.front().now.empty() ? Status::Missing : Status::Inconclusive;
      result.reason = kInterruptedReason;
    } else if (decision == Decision::Undecided) {
      const Finding& finding = most_doubtful(findings);
      result.status = Status::Inconclusive;
      result.reason =
          fmt::format("{}: {}", describe_doubt(finding), remedy(finding, check, out_of_time_));
    } else if (decision != Decision::Slower && unfinished) {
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
      result.status = status_of(decision);
    }
  }

  void add_evidence(WorkloadCheck& check, const ExecutionSeries& series,
                    const Findings& findings) const {
    WorkloadResult& result = check.result;
    const bool compared = !check.ended && !series.findings.empty();
    const bool paired = compared && series.basis == Witness::Base;
    const size_t count = compared ? series.findings.front().quantity.now.size() : series.now.size();
    const auto now = std::span(series.now).last(std::min(count, series.now.size()));
    std::span<const Sample> base;
    if (paired) base = series.witness;
    if (compared && !paired) base = {&check.baseline->typical, 1};
    add_unmatched_metrics(result, *check.workload, check.rules, now);
    add_kernels(result, check.rules, findings, base, now);

    for (const Finding& finding : series.findings) {
      const auto row =
          std::ranges::find(result.metrics, finding.quantity.name, &MetricResult::name);
      if (compared && finding.quantity.overall() && row != result.metrics.end())
        row->witness = series.basis;
    }

    // The first track speaks for the workload, unless a later one decided it.
    const bool decisive = compared && status_of(overall_decision(series.findings)) == result.status;
    const ExecutionSeries& first = check.series.front();
    if (&series != &first &&
        (!decisive || status_of(overall_decision(first.findings)) == result.status))
      return;
    result.new_executions = static_cast<int>(now.size());
    if (!compared) return;
    result.witness = series.basis;
    result.base_executions = paired ? static_cast<int>(base.size()) : check.baseline->executions;
    result.compared_with = paired ? sampler_.base_commit() : check.baseline->origin.commit;
  }

  void add_flags(WorkloadCheck& check, const Findings& findings) const {
    WorkloadResult& result = check.result;
    const auto stored = job_.baselines.find(result.id);
    if (stored != job_.baselines.end() && !stored->second.typical.ok() &&
        !check.series.back().now.empty()) {
      result.flags.insert(Flag::Fixed);
      result.notes.emplace_back("Fixed: it failed in the baseline.");
    }
    if (result.status != Status::Pass && result.status != Status::Improved) return;

    const auto rose = [](const Quantity& quantity) {
      return quantity.now.front() - quantity.base.front() > quantity.limit;
    };
    const auto was_excused = [](const Finding& finding) {
      return finding.accepted > 0 &&
             finding.shift.size.value + finding.accepted > finding.quantity.limit;
    };
    if (std::ranges::any_of(accepted_quantities(job_, check), rose) ||
        std::ranges::any_of(findings, was_excused)) {
      result.flags.insert(Flag::Accepted);
      result.reason = "slower than before, and accepted by the baseline that this change brings";
    }
    for (const ExecutionSeries& series : check.series) {
      const auto stale = std::ranges::find_if(series.against_baseline, [](const Finding& finding) {
        return gates(finding) &&
               (finding.shift.best_gap > finding.quantity.limit ||
                (finding.quantity.overall() && finding.shift.size.value < -finding.quantity.limit));
      });
      if (series.basis != Witness::Base || stale == series.against_baseline.end() ||
          result.status == Status::Improved)
        continue;
      result.flags.insert(Flag::StaleBaseline);
      if (!result.reason.empty()) continue;
      result.reason = fmt::format(
          "{} than its baseline, but so is the base; update the baseline on the main branch",
          stale->shift.best_gap > 0 ? "slower" : "faster");
    }
  }

  void add_notes(WorkloadCheck& check, const Findings& findings) {
    WorkloadResult& result = check.result;
    if (!std::ranges::all_of(findings, gates) && check.workload->profiler != Profiler::None) {
      result.notes.emplace_back(
          "Its kernels have no window on both sides, so they only explain. To have them gate, give "
          "`window` or `per`.");
    } else if (result.window == "all" && check.workload->profiler != Profiler::None &&
               check.workload->summary.window.kind != Window::Kind::All && result.change) {
      result.notes.push_back(
          fmt::format("Kernel figures are for the whole trace: the window '{}' was not found alike "
                      "on both sides.",
                      check.workload->summary.window.text()));
    }
    const auto busy = std::ranges::count_if(check.record.samples, [](const Sample& sample) {
      return sample.machine && sample.machine->busy;
    });
    if (busy > 0)
      result.notes.push_back(fmt::format("The GPU was in use by others before {}.",
                                         count_of(static_cast<size_t>(busy), "execution")));
    if (result.witness == Witness::Base && !check.differences.empty()) {
      result.notes.push_back(
          fmt::format("Its baseline was not used, because {}.", join(check.differences, "; ")));
    }
    if (check.baseline == nullptr || result.witness == Witness::Base) return;
    for (const auto& note : environment_notes(check.baseline->origin, job_.origin))
      add_once(job_notes_, note);
    if (result.status != Status::Regressed) return;
    result.notes.push_back(
        fmt::format("The baseline's age is not ruled out: it is from {}, and a commit since then "
                    "may be the cause. "
                    "A base build (--base-dir or base.build) would tell.",
                    check.baseline->origin.date.substr(0, 10)));
    if (result.witness == Witness::None) {
      result.notes.emplace_back(
          "No witness ran beside it. A control or a base build would rule out a steadily slower "
          "machine.");
    }
  }

  const Job& job_;
  const Sampler& sampler_;
  bool out_of_time_;
  std::vector<std::string> job_notes_;
};

}  // namespace

CheckResult conclude(const Job& job, std::vector<WorkloadCheck>& checks, const Sampler& sampler,
                     bool out_of_time) {
  CheckResult result{{.origin = job.origin,
                      .seed = job.seed,
                      .false_alarm_rate = job.policy.false_alarm_rate,
                      .gate_changes = baseline_changes(job),
                      .notes = sampler.notes()},
                     {job.origin, !sampler.attempts().interrupted()}};
  Conclusion conclusion(job, sampler, out_of_time);
  for (WorkloadCheck& check : checks) {
    result.report.workloads.push_back(conclusion.result_of(check));
    check.record.renamed_from = check.workload->renamed_from;
    check.record.inconclusive = result.report.workloads.back().status == Status::Inconclusive;
    if (!check.record.samples.empty()) result.run.workloads.push_back(std::move(check.record));
  }
  if (const auto& control = sampler.control_record()) result.run.workloads.push_back(*control);
  for (const auto& note : conclusion.job_notes()) result.report.notes.push_back(note);
  result.report.verdict = verdict_of(result.report.workloads);
  return result;
}

}  // namespace kernelgate
