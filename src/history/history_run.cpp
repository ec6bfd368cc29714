#include "history/history_run.h"

#include <algorithm>

#include "gate/baselines/measure_run.h"
#include "gate/disturbance.h"
#include "util/parallel.h"

namespace kernelgate {
namespace {

HistoryResult result_of(const WorkloadRun& run, Baseline baseline) {
  HistoryResult result{run, run.renamed_from};
  for (const Metric& metric : baseline.metrics) {
    if (baseline.typical.metrics.contains(metric.name)) {
      result.readings.push_back({metric, baseline.typical.metrics.at(metric.name),
                                 baseline.metric_noise.at(metric.name)});
    }
  }
  if (const auto& profile = baseline.typical.measured()) {
    result.readings.push_back(
        {{std::string(kKernelTime), "ns", Better::Lower}, profile->kernel_ns(), profile->noise});
  }
  result.typical = std::move(baseline.typical);
  result.typical.metrics.clear();
  result.executions = baseline.executions;
  result.accuracy = baseline.accuracy;
  result.inconclusive = run.inconclusive || result.typical.unsound() ||
                        result.typical.outcome == Outcome::Unavailable;
  result.flaky = result.typical.ok() && !std::ranges::all_of(run.samples, &Sample::ok);
  const bool few_are_quiet =
      baseline.executions < kFewestRecorded &&
      too_disturbed(baseline.disturbed, baseline.disturbed + baseline.executions);
  result.disturbed =
      result.inconclusive || few_are_quiet ||
      too_disturbed(std::ranges::count_if(run.samples, gpu_was_busy), std::ssize(run.samples));
  return result;
}

}  // namespace

HistoryRun to_history_run(const Run& run, const Policy& policy) {
  HistoryRun history_run{.origin = run.origin, .context = run.context};
  std::vector<const WorkloadRun*> measured;
  for (const WorkloadRun& workload : run.workloads) {
    if (!workload.samples.empty()) measured.push_back(&workload);
  }
  history_run.workloads.resize(measured.size());
  for_each_index(measured.size(), [&](size_t i) {
    const WorkloadRun& workload = *measured[i];
    HistoryResult& result = history_run.workloads[i] = result_of(
        workload, baseline_of(workload, run.origin, Rules(policy, workload, run.origin.target)));
    result.disturbed = result.disturbed || !run.complete;
  });
  return history_run;
}

}  // namespace kernelgate
