#include "cli/output.h"
#include "cli/program.h"
#include "cli/recording_command.h"
#include "config/load.h"
#include "gate/baselines/refresh.h"
#include "jobs/baseline_age.h"
#include "store/baselines.h"
#include "store/documents.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

struct BaselineOptions {
  RecordingCommand recording;
  std::optional<std::string> run;
  bool rewrite = false;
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

/// What is to be written in the file's place. Nothing if the file still holds.
std::optional<Baseline> worth_writing(const Baseline& fresh, const fs::path& file,
                                      const Policy& policy) {
  const auto text = text_on_disk(file);
  if (!text) return fresh;
  try {
    return refreshed(parse_baseline(*text, file), fresh, Rules(policy, fresh, fresh.origin.target));
  } catch (const Error&) {
    return fresh;  // A damaged file, as after a conflict, is what a refresh mends.
  }
}

void write_baselines(const BaselineOptions& options, const Run& run, const Plan& plan,
                     const std::vector<Baseline>& baselines) {
  const fs::path folder = options.recording.job.baselines;
  size_t written = 0;
  for (const Baseline& fresh : baselines) {
    const fs::path file = folder / baseline_path(run.origin.target, fresh.id);
    if (const auto baseline =
            options.rewrite ? fresh : worth_writing(fresh, file, plan.suite.policy)) {
      write_file(file, baseline_yaml(*baseline));
      ++written;
    }
    remove_renamed(run, plan, fresh, folder);
  }
  tell(fmt::format("wrote {} to {}{}", count_of(written, "baseline"),
                   (folder / safe_relative_path(run.origin.target)).string(),
                   written < baselines.size() ? fmt::format("; {} moved no more than the noise",
                                                            baselines.size() - written)
                                              : ""));
  if (options.run) return;
  const auto orphans = orphaned_baselines(folder, run.origin.target, plan.suite);
  if (!orphans.empty()) tell(orphans_note(orphans));
}

struct BaselinePruneOptions : SuiteOptions {
  bool dry_run = false;
};

int prune_baselines(const BaselinePruneOptions& options) {
  const Suite suite = load_suite(options.config_path(), options.settings);
  if (suite.workloads.empty())
    throw Error("{} has no workloads, so every baseline would go; name the whole suite",
                options.config_path().string());
  std::set<std::string> targets;
  std::error_code absent;
  for (const fs::path& folder : fs::directory_iterator(options.baselines, absent))
    targets.insert(folder.filename());
  if (options.target) targets = {*options.target};
  size_t removed = 0;
  for (const std::string& target : targets) {
    for (const fs::path& file : orphaned_baselines(options.baselines, target, suite)) {
      removed += options.dry_run || fs::remove(file) ? 1 : 0;
      print(printable(file.string()) + "\n");
    }
  }
  tell((options.dry_run ? "would remove " : "removed ") + count_of(removed, "baseline"));
  return kPassed;
}

int update_baselines(const BaselineOptions& options) {
  const JobOptions& suite = options.recording.job;
  const Plan plan = options.run ? Plan{{.policy = suite.policy()}} : load_plan(suite);
  Plan measured = plan;
  if (keeps_control(suite, plan.target.name)) measured.suite.control.reset();
  const Run run = options.run ? chosen_part(read_run(*options.run), suite)
                              : record_run(options.recording, measured);
  if (!run.complete) {
    tell("the run was interrupted, so the baselines are left as they were");
    return kInconclusive;
  }
  auto baselines = baselines_in(run, plan.suite.policy);
  std::erase_if(baselines, [&](const Baseline& baseline) {
    return would_lose_results(baseline, suite.baselines);
  });
  write_baselines(options, run, plan, baselines);
  const int code = show_recorded(run, baselines, options.recording.format);
  return baselines.size() == run.workloads.size() ? code : kInconclusive;
}

}  // namespace

void add_baseline_command(Options& program) {
  Options group = program.command("baseline", "Record the results that checks compare with",
                                  "kernelgate baseline update");
  auto [update, values] =
      group.command("update", "Write baselines from a run file, or measure afresh",
                    "kernelgate baseline update --only 'resnet50*'", update_baselines);
  update.option("[RUN]", values.run, "A run.json");
  declare(update, values.recording);
  update.flag("--rewrite", values.rewrite,
              "Also write the figures that moved no more than the noise");

  auto [prune, suite] =
      group.command("prune", "Remove the baselines of workloads that the suite lacks",
                    "kernelgate baseline prune", prune_baselines);
  prune.option("--config FILE", suite.config, "The suite (default: kernelgate.yaml)");
  prune.option("--set VAR=VALUE", suite.settings, "Gives a variable its value; can be repeated");
  prune.option("--target NAME", suite.target,
               "Only this target's baselines (default: all targets')");
  prune.option("--baselines DIR", suite.baselines, "The folder of the baselines");
  prune.flag("--dry-run", suite.dry_run, "Only list the files");
}

}  // namespace kernelgate
