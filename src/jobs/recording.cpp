#include "jobs/recording.h"

#include "gate/baselines/measure_run.h"
#include "jobs/console.h"
#include "jobs/side_by_side.h"
#include "store/documents.h"

namespace kernelgate {

Run record_run(const RecordingOptions& options, const Plan& plan) {
  const auto record_part = [&](const Plan& part, JobContext& context, const Shard& /*place*/) {
    Progress progress(part.with_control(), {}, [&](const Workload& workload) {
      return timing_purposes(workload).size() *
             static_cast<size_t>(options.executions.value_or(kFewestRecorded));
    });
    const RunContext run_context = context.run_context();
    Run run = measure_run(context.job(part), {options.executions, options.preparations},
                          context.executor(progress));
    run.context = run_context;
    write_run(context.out() / "run.json", run);
    return run;
  };
  JobContext context(options.job, plan);
  if (!runs_side_by_side(plan, context)) return record_part(plan, context, {});
  Run run = joined_run(run_side_by_side(options.job, plan, context, record_part));
  write_run(context.out() / "run.json", run);
  return run;
}

std::vector<Baseline> baselines_in(const Run& run, const Policy& policy) {
  std::vector<Baseline> baselines;
  for (const WorkloadRun& workload : run.workloads) {
    const Rules rules(policy, workload, run.origin.target);
    Baseline baseline = baseline_of(workload, run.origin, rules);
    if (const auto obstacle = obstacle_to_baseline(workload)) {
      tell(fmt::format("{} could not be measured: {}", workload.id, obstacle->message));
      if (!obstacle->log_tail.empty()) tell("the end of its log:\n" + obstacle->log_tail);
      continue;
    }
    for (const auto& warning : baseline_warnings(baseline, rules))
      tell(fmt::format("warning: {}: {}", workload.id, warning));
    if (const auto failure = lasting_failure(workload); failure && !failure->log_tail.empty())
      tell("the end of its log:\n" + failure->log_tail);
    baselines.push_back(std::move(baseline));
  }
  return baselines;
}

}  // namespace kernelgate
