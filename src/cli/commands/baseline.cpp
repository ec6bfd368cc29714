#include <memory>

#include "cli/output.h"
#include "cli/program.h"
#include "cli/recording_command.h"
#include "config/load.h"
#include "store/baselines.h"
#include "store/documents.h"
#include "util/text.h"

namespace kernelgate {
namespace {

struct BaselineOptions {
  RecordingCommand recording;
  std::optional<std::string> run;
};

/// A few workloads measured again must not move the control that the others are held against.
bool keeps_control(const SuiteOptions& options, const std::string& target) {
  const bool partial = !options.filter.globs.empty() || !options.filter.tags.empty();
  return partial && fs::exists(options.baselines / baseline_path(target, std::string(kControlId)));
}

Run chosen_part(Run run, const SuiteOptions& options) {
  if (options.target) run.origin.target = *options.target;
  std::vector<std::string> ids = options.filter.globs;
  if (!options.filter.tags.empty()) {
    ids.clear();
    for (const Workload& workload :
         select_workloads(load_suite(options.config_path(), options.settings), options.filter))
      ids.push_back(workload.id);
  }
  std::erase_if(run.workloads, [&](const WorkloadRun& workload) {
    return workload.id == kControlId ? keeps_control(options, run.origin.target)
                                     : !ids.empty() && !matches_any(ids, workload);
  });
  if (std::ranges::all_of(run.workloads,
                          [](const WorkloadRun& workload) { return workload.id == kControlId; }))
    throw Error("the run has no workload{}", ids.empty() ? "" : " '" + join(ids, "' or '") + "'");
  if (run.origin.target.empty()) throw Error("the run names no target; give --target");
  return run;
}

/// A renamed workload's old file would otherwise stay behind.
void remove_renamed(const Run& run, const Plan& plan, const Baseline& baseline,
                    const fs::path& folder) {
  for (const auto& id :
       std::ranges::find(run.workloads, baseline.id, &WorkloadRun::id)->renamed_from) {
    if (std::ranges::count(plan.suite.workloads, id, &Workload::id) == 0 &&
        std::ranges::count(run.workloads, id, &WorkloadRun::id) == 0)
      fs::remove(folder / baseline_path(baseline.origin.target, id));
  }
}

/// A missing model or a wrong --set must not turn a workload into a known failure.
bool would_lose_results(const Baseline& baseline, const fs::path& folder) {
  const fs::path file = folder / baseline_path(baseline.origin.target, baseline.id);
  if (baseline.typical.ok() || !fs::exists(file) ||
      !parse_baseline(read_file(file), file).typical.ok())
    return false;
  tell(fmt::format(
      "{} is kept, since it has results. To record the failure instead, delete that file first",
      file.string()));
  return true;
}

int update_baselines(const BaselineOptions& options) {
  const JobOptions& suite = options.recording.job;
  Plan plan = options.run ? Plan{{.policy = suite.policy()}} : load_plan(suite);
  if (keeps_control(suite, plan.target.name)) plan.suite.control.reset();
  const Run run = options.run ? chosen_part(read_run(*options.run), suite)
                              : record_run(options.recording, plan);
  if (!run.complete) {
    tell("the run was interrupted, so the baselines are left as they were");
    return kInconclusive;
  }
  auto baselines = baselines_in(run, plan.suite.policy);
  std::erase_if(baselines, [&](const Baseline& baseline) {
    return would_lose_results(baseline, suite.baselines);
  });
  for (const Baseline& baseline : baselines) {
    write_file(suite.baselines / baseline_path(run.origin.target, baseline.id),
               baseline_yaml(baseline));
    remove_renamed(run, plan, baseline, suite.baselines);
  }
  tell(fmt::format("wrote {} to {}", count_of(baselines.size(), "baseline"),
                   (suite.baselines / safe_relative_path(run.origin.target)).string()));
  const int code = show_recorded(run, baselines, options.recording.format);
  return baselines.size() == run.workloads.size() ? code : kInconclusive;
}

}  // namespace

void add_baseline_command(Options& program) {
  const auto values = std::make_shared<BaselineOptions>();
  Options options = program
                        .command("baseline", "Record the results that checks compare with",
                                 "kernelgate baseline update")
                        .command("update", "Write baselines from a run file, or measure afresh",
                                 "kernelgate baseline update --only 'resnet50*'",
                                 [values] { return update_baselines(*values); });
  options.option("[RUN]", values->run, "A run.json");
  declare(options, values->recording);
}

}  // namespace kernelgate
