#include "gate/check/check.h"

#include <algorithm>
#include <utility>

#include "gate/check/check_result.h"
#include "gate/check/confirm.h"
#include "gate/check/estimated_rates.h"

namespace kernelgate {
namespace {

class CheckProcedure {
 public:
  CheckProcedure(const CheckJob& job, const CheckHooks& hooks) : job_(job), sampler_(job, hooks) {
    for (const Workload& workload : job.workloads) checks_.push_back(begin_check(workload));
  }

  CheckResult run() {
    for (WorkloadCheck& check : checks_) screen(check);
    const Spending screening = sampler_.attempts().spending();
    const Stop stop = confirm(job_, checks_, sampler_);
    for (WorkloadCheck& check : checks_) {
      if (stop != Stop::EnoughReds) attribute_retries(check);
    }
    CheckResult result = conclude(job_, checks_, sampler_,
                                  sampler_.attempts().interrupted() ? Stop::Interrupted : stop);
    const Spending all = sampler_.attempts().spending();
    result.report.cost = {screening,
                          {all.processes - screening.processes, all.seconds - screening.seconds},
                          sampler_.base_build().value_or(BaseBuild{}).building};
    return result;
  }

 private:
  [[nodiscard]] WorkloadCheck begin_check(const Workload& workload) const {
    WorkloadCheck check{.workload = &workload,
                        .rules = Rules(job_.policy, workload, job_.origin.target),
                        .run = {workload}};
    check.run.renamed_from = workload.renamed_from;
    for (const Purpose purpose : screening_purposes(workload)) check.series.push_back({purpose});
    const Baseline* stored = find_baseline(job_.precedents.baselines, workload.id);
    if (stored == nullptr) return check;
    check.evidence.timing.baseline = stored->tally(Purpose::Metrics);
    check.baseline_differences =
        differences_between({*stored, stored->origin}, {workload, job_.origin});
    if (check.baseline_differences.empty() && stored->typical.ok()) check.baseline = stored;
    check.estimates_rates =
        !job_.pairing.always && can_estimate_rates(workload, check.baseline, check.rules);
    return check;
  }

  void screen(WorkloadCheck& check) {
    if (check.estimates_rates) sampler_.try_profiled(check);
    for (ExecutionSeries& series : check.series) {
      if (!series.open || (series.now.empty() && !sampler_.sample_change(check, series)) ||
          check.baseline == nullptr)
        continue;
      check.baseline_differences = gpu_differences({&check.baseline->typical, 1}, series.now);
      if (!check.baseline_differences.empty()) check.baseline = nullptr;
    }
    time_without_profiler(check);
    sampler_.check_accuracy(check);
  }

  /// A workload that is timed under a failing profiler still has a rate. Only the base can be
  /// compared with, because the baseline's rate was taken under the profiler.
  void time_without_profiler(WorkloadCheck& check) {
    const Workload& workload = *check.workload;
    Evidence& evidence = check.evidence;
    if (workload.profiler != Profiler::Rocprofv3 || check.series[0].purpose != Purpose::Kernels ||
        (workload.metrics.empty() && workload.results.empty()) ||
        condition_of(evidence.timing) != Condition::RunnerFault || evidence.timing.base.failed == 0)
      return;
    evidence.profiling = std::exchange(evidence.timing, {});
    check.abandoned = false;
    check.baseline = nullptr;
    sampler_.sample_change(check, *check.series.insert(check.series.begin(), {Purpose::Metrics}));
  }

  /// A failure that a retry got past could still be the change's, unless the workload is red
  /// anyway.
  void attribute_retries(WorkloadCheck& check) {
    if (check.evidence.timing.gave_up || check.is_red()) return;
    sampler_.attribute_failures(check, check.series.front().purpose);
    if (check.series.size() > 1 && !check.evidence.profiling.gave_up)
      sampler_.attribute_failures(check, Purpose::Kernels);
  }

  const CheckJob& job_;
  Sampler sampler_;
  std::vector<WorkloadCheck> checks_;
};

}  // namespace

CheckResult check(const CheckJob& job, const CheckHooks& hooks) {
  return CheckProcedure(job, hooks).run();
}

}  // namespace kernelgate
