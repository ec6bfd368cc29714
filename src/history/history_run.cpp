#include "history/history_run.h"

#include <algorithm>

#include "gate/baselines/measure_run.h"
#include "util/parallel.h"

namespace kernelgate {
namespace {

HistoryResult entry_for(const WorkloadRun& run, Baseline baseline) {
  HistoryResult entry{run, run.renamed_from};
  for (const Metric& metric : baseline.metrics) {
    if (baseline.typical.metrics.contains(metric.name)) {
      entry.readings.push_back({metric, baseline.typical.metrics.at(metric.name),
                                baseline.metric_noise.at(metric.name)});
    }
  }
  if (const auto& profile = baseline.typical.measured()) {
    entry.readings.push_back(
        {{std::string(kKernelTime), "ns", Better::Lower}, profile->kernel_ns(), profile->noise});
  }
  entry.typical = std::move(baseline.typical);
  entry.typical.metrics.clear();
  entry.executions = baseline.executions;
  entry.accuracy = baseline.accuracy;
  entry.inconclusive = run.inconclusive || entry.typical.outcome == Outcome::Unavailable;
  entry.flaky = entry.typical.ok() && !std::ranges::all_of(run.samples, &Sample::ok);
  const auto busy = std::ranges::count_if(
      run.samples, [](const Sample& sample) { return sample.machine && sample.machine->busy; });
  entry.disturbed = entry.inconclusive || 2 * busy > std::ssize(run.samples) ||
                    (baseline.disturbed > 0 && baseline.disturbed >= baseline.executions &&
                     baseline.executions < kFewestRecorded);
  return entry;
}

}  // namespace

HistoryRun to_history_run(const Run& run, const Policy& policy) {
  HistoryRun record{.origin = run.origin, .context = run.context};
  std::vector<const WorkloadRun*> measured;
  for (const WorkloadRun& workload : run.workloads) {
    if (!workload.samples.empty()) measured.push_back(&workload);
  }
  record.workloads.resize(measured.size());
  for_each_index(measured.size(), [&](size_t i) {
    const WorkloadRun& workload = *measured[i];
    HistoryResult& entry = record.workloads[i] = entry_for(
        workload, baseline_of(workload, run.origin, Rules(policy, workload, run.origin.target)));
    entry.disturbed = entry.disturbed || !run.complete;
  });
  return record;
}

}  // namespace kernelgate
