#include "gate/check/check_result.h"

#include <algorithm>

#include "gate/baselines/gate_changes.h"
#include "gate/check/check_notes.h"
#include "gate/decide/constants.h"
#include "gate/decide/quantity_index.h"
#include "gate/verdict/missing_work.h"
#include "gate/verdict/regression_wording.h"
#include "gate/verdict/result_rows.h"
#include "gate/verdict/wording.h"
#include "gate/verdict/workload_result.h"
#include "util/text.h"

namespace kernelgate {
namespace {

bool was_compared(const WorkloadCheck& check, const ExecutionSeries& series) {
  return !check.abandoned && !series.findings.empty();
}

/// The executions that the series' findings rest on.
SamplePair executions_of(const WorkloadCheck& check, const ExecutionSeries& series) {
  if (!was_compared(check, series)) return {.now = series.now};
  return {
      series.base.empty() ? std::span(&check.shown_baseline().typical, 1) : std::span(series.base),
      series.now};
}

/// A workload that agrees with the baseline that accepts it is shown against the one before.
void show_accepted_loss(const Precedents& precedents, WorkloadCheck& check) {
  const auto rises = accepted_quantities(precedents, check);
  if (!check.evidence.accepted || rises.empty()) return;
  check.replaced_baseline = find_baseline(*precedents.earlier_baselines, check.workload->id);
  QuantityIndex index;
  for (const Quantity& rise : rises) index.add(rise);
  for (Finding& finding : check.evidence.findings) {
    const Quantity* rise = index.same_as(finding.quantity);
    if (rise == nullptr || !finding.quantity.base_is_stored || rise->growth) continue;
    finding.accepted = rise->now.front() - rise->base.front();
    finding.shift.base_cost -= finding.accepted;
    finding.quantity.base = rise->base;
  }
}

/// Whether a trailer is what keeps the workload within its tolerances.
bool needs_acceptance(const WorkloadCheck& check, std::span<const ComparedSamples> compared) {
  const auto has_slow_kernel = [](const KernelComparison& sides) {
    return std::ranges::any_of(sides.groups, [&](const ComparedGroup& group) {
      return group.exceeds_tolerance(sides.total_ns);
    });
  };
  const auto in_any_phase = [&](const ComparedSamples& each) {
    return each.kernels && (has_slow_kernel(*each.kernels) ||
                            std::ranges::any_of(each.kernels->others, has_slow_kernel));
  };
  return check.rules.acceptance() &&
         (std::ranges::any_of(check.evidence.findings, exceeds_usual_tolerance) ||
          std::ranges::any_of(compared, in_any_phase));
}

/// A row is due if the base has it, or the baseline where no base ran.
void compare_rows(WorkloadCheck& check) {
  const ExecutionSeries& series = check.series.front();
  const bool paired = !series.base.empty();
  if (check.baseline == nullptr && !paired) return;
  const auto base = paired ? std::span(series.base) : std::span(&check.baseline->typical, 1);
  const auto rows = paired ? metrics_of({}, base) : check.baseline->metrics;
  Evidence& evidence = check.evidence;
  const bool has_own_metrics = check.baseline != nullptr && !check.workload->metrics.empty();
  evidence.lost_rows =
      lost_rows(has_own_metrics ? check.baseline->metrics : rows, base, series.now, check.rules);
  for (const Difference& difference : row_differences(rows, series.now))
    (difference.subject == kGpuSetting ? evidence.caveats : evidence.row_settings)
        .push_back(difference);
  std::ranges::copy(unmeasured_memory(check.rules, base, series.now),
                    std::back_inserter(evidence.caveats));
}

/// Whether the workload would be slower than its tolerance but for a baseline of the change's own.
bool is_accepted(const CheckJob& job, const WorkloadCheck& check) {
  const auto rose = [](const Quantity& quantity) {
    return quantity.now.front() - quantity.base.front() > quantity.limit;
  };
  const auto was_excused = [](const Finding& finding) {
    return finding.accepted > 0 &&
           finding.shift.size.value + finding.accepted > finding.quantity.limit;
  };
  return std::ranges::any_of(accepted_quantities(job.precedents, check), rose) ||
         std::ranges::any_of(check.evidence.findings, was_excused);
}

Staleness staleness_of(const Precedents& precedents, const WorkloadCheck& check) {
  // An edited value reaches the base too, if only through its build, and may be the cause.
  const BaseDefinition* own = precedents.base_definition_of(check.workload->id);
  if (own != nullptr && !own->edited_values().empty()) return Staleness::Current;
  for (const ExecutionSeries& series : check.series) {
    for (const Finding& finding : series.against_baseline) {
      if (series.basis() != Witness::Base || !finding.gates() || check.rules.acceptance()) continue;
      const double limit = finding.quantity.limit;
      const double size = finding.shift.size.value + finding.shift.machine;
      if (size > limit) return Staleness::BaseIsSlower;
      if (finding.quantity.overall() && size < -limit) return Staleness::BaseIsFaster;
    }
  }
  return Staleness::Current;
}

/// No figure can be compared with that of a base that ran on another number of GPUs.
void compare_gpus(WorkloadCheck& check) {
  for (const ExecutionSeries& series : check.series) {
    if (series.basis() != Witness::Base) continue;
    for (const Difference& difference : gpu_differences(series.base, series.now)) {
      const bool in_number = difference.kind == Difference::Kind::GpuCount;
      (in_number ? check.evidence.differences : check.evidence.caveats).push_back(difference);
      check.abandoned = check.abandoned || in_number;
    }
  }
}

std::vector<Difference> doubts_about(const WorkloadCheck& check, const ExecutionSeries& series) {
  if (series.purpose != Purpose::Kernels) return {};
  if (series.basis() == Witness::Base) return capture_doubts(series.base, series.now);
  if (check.baseline == nullptr) return {};
  return capture_doubts({&check.baseline->typical, 1}, series.now);
}

/// Whether the base failed for want of the workload, which leaves the change nothing to have fixed.
bool base_lacks_it(const Precedents& precedents, const WorkloadCheck& check) {
  const Evidence& evidence = check.evidence;
  return evidence.timing.base.always_failed() &&
         (precedents.added.contains(check.workload->id) ||
          (evidence.reference == Reference::NoBaseline &&
           evidence.timing.base.last.suspect == Suspect::Setup));
}

void complete_evidence(const CheckJob& job, WorkloadCheck& check, Stop stop) {
  Evidence& evidence = check.evidence;
  if (base_lacks_it(job.precedents, check)) evidence.timing.base = {};
  const bool accuracy_is_due = check.workload->accuracy && evidence.accuracy.now.executions() == 0;
  if (accuracy_is_due || std::ranges::any_of(check.series, &ExecutionSeries::open))
    evidence.stop = stop;
  // A failure that the base was yet to be asked about is no verdict.
  for (Outcomes* outcomes : {&evidence.timing, &evidence.profiling}) {
    if (stop != Stop::Interrupted || outcomes->gave_up || outcomes->now.failed == 0) continue;
    evidence.stop = stop;
    *outcomes = {.now = outcomes->now.worked > 0 ? Tally(Sample{}) : Tally{}};
  }
  if (check.abandoned) return;
  if (check.witness == Witness::Base && !check.base_definitions.empty())
    evidence.reference = Reference::BaseOwnDefinition;
  compare_gpus(check);
  if (check.abandoned) return;
  for (const ExecutionSeries& series : check.series) {
    std::ranges::copy(series.findings, std::back_inserter(evidence.findings));
    std::ranges::copy(doubts_about(check, series), std::back_inserter(evidence.caveats));
  }
  const Decision overall = overall_decision(evidence.findings);
  evidence.unconfirmed = (overall == Decision::Faster &&
                          2 * job.pairing.least_rounds <= decision::kExecutionsForGain) ||
                         (overall == Decision::Undecided && evidence.stop == Stop::EnoughReds);
  compare_rows(check);
  evidence.accepted = is_accepted(job, check);
  if (!evidence.accepted) evidence.staleness = staleness_of(job.precedents, check);
  show_accepted_loss(job.precedents, check);
}

/// The first series speaks for the workload, unless a later one decided it.
const ExecutionSeries& deciding_series(const WorkloadCheck& check) {
  const Decision decision = overall_decision(check.evidence.findings);
  const auto found = std::ranges::find_if(check.series, [&](const ExecutionSeries& series) {
    return overall_decision(series.findings) == decision;
  });
  return found == check.series.end() || check.abandoned ? check.series.front() : *found;
}

/// Says what each figure was compared with, and on how many executions the verdict rests.
void add_provenance(WorkloadResult& result, const WorkloadCheck& check, const Sampler& sampler) {
  // The control also speaks for a workload that passes on the machine's shift alone.
  const auto witness_of = [&](const ExecutionSeries& series) {
    const bool has_control = !sampler.control().shifts().empty();
    const auto is_shifted = [](const Finding& finding) { return finding.shift.machine != 0; };
    return series.base.empty() && has_control && std::ranges::any_of(series.findings, is_shifted)
               ? Witness::Control
               : series.basis();
  };
  std::map<std::string_view, MetricResult*> rows;
  for (MetricResult& row : result.metrics) rows.emplace(row.name, &row);
  for (const ExecutionSeries& series : check.series) {
    const auto provenance = std::pair(witness_of(series), series.estimated() > 0);
    for (const Finding& finding : series.findings) {
      const auto row = rows.find(finding.quantity.name);
      if (!check.abandoned && finding.quantity.overall() && row != rows.end())
        std::tie(row->second->witness, row->second->profiled) = provenance;
    }
  }
  const ExecutionSeries& series = deciding_series(check);
  const auto [base, now] = executions_of(check, series);
  result.executions = check.executions;
  result.new_executions = static_cast<int>(now.size());
  if (!was_compared(check, series)) return;
  const bool paired = series.basis() == Witness::Base;
  result.witness = witness_of(series);
  result.base_executions =
      paired ? static_cast<int>(base.size()) : check.shown_baseline().executions;
  result.compared_with =
      paired ? sampler.base_build()->commit : check.shown_baseline().origin.commit;
}

/// The workload's command as its author would type it in the checkout.
std::string command_line(const Job& job, const Workload& workload) {
  StringMap values = job.vars;
  values.insert(workload.params.begin(), workload.params.end());
  values.insert({{"root", "."}, {"side", "new"}, {"scratch", "/tmp"}});
  return shell_line(workload.command.arguments(values));
}

WorkloadResult result_of(const CheckJob& job, WorkloadCheck& check, const Sampler& sampler) {
  const Workload& workload = *check.workload;
  std::vector<ComparedSamples> compared;
  for (const ExecutionSeries& series : check.series)
    add_missing_work(check.evidence, check.rules,
                     compared.emplace_back(check.rules, executions_of(check, series)));
  check.evidence.accepted |= needs_acceptance(check, compared);
  WorkloadResult result =
      workload_result(workload, job.origin.target, check.rules, check.evidence, compared);
  add_provenance(result, check, sampler);
  add_check_notes(result, check, sampler.base_build().value_or(BaseBuild{}));
  if (workload.profiler == Profiler::Rocprofv3) add_advice(result, command_line(job, workload));
  return result;
}

}  // namespace

CheckResult conclude(const CheckJob& job, std::vector<WorkloadCheck>& checks,
                     const Sampler& sampler, Stop stop) {
  Report report{.origin = job.origin,
                .seed = job.seed,
                .false_alarm_rate = job.false_alarm_rate(),
                .gate_changes = baseline_changes(job),
                .notes = witness_notes(sampler)};
  Run run{.origin = job.origin, .complete = stop != Stop::Interrupted};
  std::ranges::move(value_changes(job.precedents, checks), std::back_inserter(report.gate_changes));
  for (WorkloadCheck& check : checks) {
    check.evidence.base_has_build_step = sampler.base_build().value_or(BaseBuild{}).has_build_step;
    complete_evidence(job, check, stop);
    const WorkloadResult& result = report.workloads.emplace_back(result_of(job, check, sampler));
    if (check.baseline != nullptr && result.witness != Witness::Base)
      add_environment_notes(report, check.baseline->origin);
    check.run.inconclusive = result.status == Status::Inconclusive;
    // A run needs rates too, for `compare` and for a baseline that is made from it.
    if (const ExecutionSeries& rates = check.series.front(); rates.estimated() == rates.now.size())
      check.run.samples.insert(check.run.samples.begin(), rates.now.begin(), rates.now.end());
    if (!check.run.samples.empty()) run.workloads.push_back(std::move(check.run));
  }
  if (!sampler.control().run().samples.empty()) run.workloads.push_back(sampler.control().run());
  report.verdict = verdict_of(report.workloads);
  return {std::move(report), std::move(run)};
}

}  // namespace kernelgate
