#include "jobs/check_run.h"

#include "gate/baselines/gate_changes.h"
#include "gate/check/estimated_rates.h"
#include "gate/check/shards.h"
#include "gate/check/skipping.h"
#include "gate/verdict/wording.h"
#include "history/baseline_choice.h"
#include "jobs/acceptances.h"
#include "jobs/baseline_age.h"
#include "jobs/console.h"
#include "jobs/history_baselines.h"
#include "jobs/next_steps.h"
#include "jobs/probing.h"
#include "jobs/side_by_side.h"
#include "runner/base/rebuild.h"
#include "runner/process/environment.h"
#include "store/baselines.h"
#include "store/documents.h"
#include "store/journal.h"
#include "util/parsing/dates.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// All that the samples of an interrupted job must have in common with the job that resumes it.
std::string job_fingerprint(const Job& job, const BaseSide& base, const JobContext& context) {
  std::vector<std::string> parts{
      job.origin.commit, job.origin.target, base.commit(), workloads_json(job.workloads),
      job.origin.dirty ? context.repository()->uncommitted_changes() : ""};
  for (const auto& [name, value] : job.vars) parts.insert(parts.end(), {name, value});
  return fingerprint(shell_line(parts));
}

/// What has to be as it was, for an interrupted job's samples to be of the same builds.
std::string build_fingerprint(const Plan& plan, const BaseSide& base, JobContext& context) {
  std::vector<std::string> parts{base.dir(), plan.suite.base.build.text()};
  for (const StringMap& settings : {plan.suite.base.env, plan.target.env}) {
    for (const auto& [name, value] : settings) parts.insert(parts.end(), {name, value});
  }
  for (const auto& [time_ns, file] : program_stamps(context.runner().invocations(), plan.workloads))
    parts.insert(parts.end(), {file, std::to_string(time_ns)});
  return fingerprint(shell_line(parts));
}

/// One `check` command: first all that can be read without executing anything, then the check.
class CheckRun {
 public:
  explicit CheckRun(const CheckOptions& options)
      : options_(options),
        plan_(plan_with_build()),
        base_(options.base, plan_, repository_, event_) {
    if (is_ad_hoc() && !base_.wanted())
      throw Error("-- COMMAND has no baseline, so it needs --base-ref or --base-dir");
    if (is_ad_hoc()) {
      precedents_.in_base_suite = {plan_.workloads.front().id};
    } else {
      precedents_.baselines =
          load_baselines(options.job.baselines, plan_.target.name, plan_.with_control());
      if (shard_) keep_shard(plan_.workloads, precedents_.baselines, *shard_);
      read_earlier_gate();
      read_acceptances();
      note_orphans();
      skip_untouched();
    }
    if (options.base.database) {
      from_history_ =
          baselines_from_history(History(*options.base.database), base_.ancestry(),
                                 plan_.with_control(), plan_.target.name, plan_.suite.policy);
      prefer_history(precedents_, from_history_.baselines);
    }
    if (options.job.profiler == Profiler::None && !is_ad_hoc()) do_without_kernels();
    if (repository_ && base_.wanted())
      precedents_.outdated = outdated_baselines(precedents_.baselines, options.job.baselines,
                                                *repository_, base_.commit());
    Budget& budget = plan_.suite.policy.budget;
    budget.rounds = options.rounds.value_or(budget.rounds);
    budget.time_s = options.time_s.value_or(budget.time_s);
    if (options.fail_fast) budget.reds = 1;
  }

  [[nodiscard]] DryRun dry_run() const { return {plan_, precedents_.baselines, screened_once()}; }

  void run(const std::function<void(const Report&)>& deliver) {
    if (plan_.workloads.empty() && !skipped_.empty()) return deliver(report_of_nothing());
    if (options_.resume) last_edit_ = last_edit();
    JobContext context(options_.job, plan_);
    const auto guessed = is_ad_hoc() && !options_.ad_hoc.rate
                             ? guess_rate(plan_.workloads.front(), context.runner(),
                                          base_build(context).state == BaseBuild::State::Ready)
                             : std::nullopt;
    Report report = runs_side_by_side(plan_, context) ? check_side_by_side(context)
                                                      : check_part(plan_, context, 1);
    if (guessed) report.notes.insert(report.notes.begin(), *guessed);
    deliver(completed(std::move(report)));
  }

 private:
  [[nodiscard]] bool is_ad_hoc() const { return !options_.ad_hoc.command.empty(); }

  [[nodiscard]] Report completed(Report report) const {
    report.shard = shard_;
    report.pull_request = event_.pull_request;
    report.head_commit = event_.head_commit;
    std::ranges::copy(skipped_, std::back_inserter(report.workloads));
    report.verdict = verdict_of(report.workloads);
    std::ranges::copy(loosened_, std::back_inserter(report.gate_changes));
    std::ranges::copy(notes_, std::back_inserter(report.notes));
    if (!from_history_.note.empty()) report.notes.push_back(from_history_.note);
    if (!is_ad_hoc()) add_next_steps(report, options_.job, plan_.suite, base_flag());
    if (options_.rules_from_base) report.accept_label = plan_.suite.policy.accept.label;
    if (!plan_.workloads.empty()) add_age_of_baselines(report);
    return report;
  }

  /// With every workload skipped, not even the suite's `setup` runs.
  [[nodiscard]] Report report_of_nothing() const {
    const Origin origin{.commit = repository_->head(),
                        .dirty = repository_->dirty(),
                        .date = format_date(std::time(nullptr)),
                        .target = plan_.target.name};
    const OutFolder out(options_.job.out);
    write_run(out.path() / "run.json", {.origin = origin, .context = {.pull_request = true}});
    return completed({.origin = origin, .cost = JobCost{}});
  }

  /// A nightly job has no change, and a change that edits the suite or a baseline must prove
  /// itself.
  void skip_untouched() {
    const auto has_paths = [](const Workload& workload) {
      return !workload.paths.empty() || !workload.paths_ignore.empty();
    };
    const bool is_change = event_.name.empty() || event_.pull_request || event_.name == "push" ||
                           event_.name == "merge_group";
    if (std::ranges::none_of(plan_.workloads, has_paths) || !is_change) return;
    if (!repository_ || base_.commit().empty()) {
      notes_.emplace_back(
          "No workload is skipped by its paths, because there is no base commit. Give the suite a "
          "`base`, or use --base-ref.");
      return;
    }
    auto changed = repository_->touched_since(base_.commit());
    const auto is_below = [](const fs::path& path) {
      return [glob = literal_glob(fs::proximate(path).string())](const std::string& file) {
        return path_matches(glob, file);
      };
    };
    std::erase_if(changed, is_below(options_.job.out));
    if (changed.empty() || std::ranges::any_of(changed, is_below(options_.job.config_path())))
      return;
    std::vector<std::string> files = changed;
    std::ranges::copy(repository_->tracked(repository_->top()), std::back_inserter(files));
    const auto unmatched = unmatched_globs(plan_.workloads, files);
    for (const std::string& glob : unmatched)
      notes_.push_back(fmt::format(
          "'{}' in `paths` matches no file that git tracks, so its workloads are not skipped.",
          glob));
    std::erase_if(plan_.workloads, [&](const Workload& workload) {
      if (std::ranges::find_first_of(workload.paths, unmatched) != workload.paths.end())
        return false;
      const fs::path baseline =
          options_.job.baselines / baseline_path(plan_.target.name, workload.id);
      if (is_touched(workload, changed) || std::ranges::any_of(changed, is_below(baseline)))
        return false;
      skipped_.push_back(skipped_result(workload, plan_.target.name));
      return true;
    });
  }

  [[nodiscard]] std::set<std::string> screened_once() const {
    std::set<std::string> ids;
    for (const Workload& workload : plan_.workloads) {
      if (!pairing().always &&
          can_estimate_rates(workload, find_baseline(precedents_.baselines, workload.id),
                             Rules(plan_.suite.policy, workload, plan_.target.name)))
        ids.insert(workload.id);
    }
    return ids;
  }

  Plan plan_with_build() {
    Plan plan = plan_for(options_.ad_hoc, options_.job);
    BaseSettings& base = plan.suite.base;
    if (options_.build) base.build = literal_script(*options_.build);
    if (!is_ad_hoc() || !base.build.empty() || !options_.base.ref || !repository_) return plan;
    if (auto note = guess_base_build(options_.ad_hoc, base, *repository_))
      notes_.push_back(std::move(*note));
    return plan;
  }

  void add_age_of_baselines(Report& report) const {
    if (!repository_ || precedents_.baselines.empty()) return;
    add_baseline_age(report, precedents_.baselines,
                     fs::path(options_.job.baselines) / safe_relative_path(plan_.target.name),
                     *repository_, base_.nearest_commit());
  }

  /// The latest change to a file of either side. This job's own commands must not have run yet.
  [[nodiscard]] FileChange last_edit() const {
    Checkout change = current_checkout(repository_, options_.job.out);
    change.foreign.push_back(fs::weakly_canonical(fs::absolute(options_.job.out)));
    return std::ranges::max(last_change_in(change),
                            base_.dir().empty()
                                ? FileChange{}
                                : last_change_in({base_.dir(), base_.dir(), change.foreign}),
                            {}, &FileChange::time_ns);
  }

  /// The interrupted job's journal, if its samples are of the present builds.
  std::optional<Journal> resumed_journal(const fs::path& path, const std::string& job,
                                         const std::string& build) const {
    const bool was_edited = last_edit_.time_ns > last_change_of(path).time_ns;
    auto journal = Journal::resume(path, job);
    if (journal && !was_edited && journal->build() == build) return journal;
    std::string cause = "a program or the base was built again since the interruption";
    if (was_edited)
      cause = fs::proximate(last_edit_.file).string() + " has changed since the interruption";
    if (!journal) cause = "there is no interrupted job in --out";
    tell(cause + ", so this job starts afresh");
    return std::nullopt;
  }

  void find_in_earlier_suite(const Workload& workload, const Suite& earlier) {
    const Workload* before = predecessor(earlier, workload);
    if (before == nullptr) {
      precedents_.added.insert(workload.id);
      const auto replaced = replaced_cells(earlier, plan_.suite, workload);
      if (replaced.empty()) return;
      const auto is_new_cell = [&](const Workload& cell) {
        return cell.name == workload.name && predecessor(earlier, cell) == nullptr;
      };
      if (replaced.size() == 1 && std::ranges::count_if(plan_.suite.workloads, is_new_cell) == 1)
        before = replaced.front();
    }
    if (base_.wanted()) precedents_.in_base_suite.insert(workload.id);
    if (before == nullptr) return;
    if (auto own = base_definition(earlier, *before, plan_.suite, workload, plan_.target.name))
      precedents_.base_definitions.emplace(workload.id, std::move(*own));
  }

  /// Reads the baselines and the suite as they were before the change.
  void read_earlier_gate() {
    notes_ = idle_rules(plan_.suite);
    precedents_.earlier_baselines = base_.baselines(options_.job.baselines, plan_);
    const auto earlier = base_.suite(options_.job);
    if (!earlier && options_.rules_from_base)
      throw Error("--rules-from-base: the base has no usable {}; {}",
                  options_.job.config_path().string(),
                  base_.fault().empty() ? "give --base-ref or --base-dir" : base_.fault());
    if (!earlier) return;
    for (const Workload& workload : plan_.workloads) find_in_earlier_suite(workload, *earlier);
    loosened_ = suite_changes(*earlier, plan_.suite, plan_.target.name, precedents_.baselines);
    if (!options_.rules_from_base) return;
    plan_.suite.policy = earlier->policy;
    set_region_rules(plan_.workloads, earlier->policy, plan_.target);
    for (Workload& workload : plan_.workloads) {
      if (const Workload* before = predecessor(*earlier, workload)) workload.gate = before->gate;
    }
    if (!loosened_.empty())
      notes_.emplace_back(
          "The base's tolerances were applied. This change's tolerances hold once it is merged.");
  }

  [[nodiscard]] std::vector<std::string> base_flag() const {
    if (!base_.wanted()) return {};
    if (!base_.dir().empty()) return {"--base-dir", fs::proximate(base_.dir())};
    if (base_.commit().empty()) return {};
    return {"--base-ref", base_.commit().substr(0, 12)};
  }

  /// Rates that a baseline took without the profiler still hold.
  void do_without_kernels() {
    notes_.emplace_back("ℹ️ `--profiler none` judges no kernels.");
    const auto strip = [](Baselines& baselines) {
      for (auto& [id, baseline] : baselines) {
        if (baseline.definition.contains("profiling") || baseline.metrics.empty()) continue;
        for (const char* key : {"profiler_args", "window", "skip_iterations", "ignored_regions"})
          baseline.definition.erase(key);
        baseline.definition["profiler"] = name_of(Profiler::None);
      }
    };
    strip(precedents_.baselines);
    if (precedents_.earlier_baselines) strip(*precedents_.earlier_baselines);
  }

  void read_acceptances() {
    if (!repository_ || base_.commit().empty()) return;
    auto [granted, notes] = acceptances_of_change(plan_.suite, *repository_, base_.commit(), event_,
                                                  options_.rules_from_base);
    plan_.suite.policy.acceptances = std::move(granted);
    std::ranges::move(notes, std::back_inserter(notes_));
  }

  void note_orphans() {
    const auto orphans = orphaned_baselines(options_.job.baselines, plan_.target.name, plan_.suite);
    if (!orphans.empty()) notes_.push_back(orphans_note(orphans));
  }

  [[nodiscard]] Pairing pairing() const {
    Pairing pairing{.base_is_named = options_.base.dir || options_.base.ref,
                    .least_rounds = options_.executions.value_or(0)};
    if (!base_.wanted()) return pairing;
    pairing.always = plan_.suite.base.when == BaseWhen::Always || options_.executions;
    pairing.forced = from_history_.force_pairing;
    // Only the base shows how much an accepted workload really loses.
    for (const Workload& workload : plan_.workloads) {
      if (Rules(plan_.suite.policy, workload, plan_.target.name).acceptance() ||
          brings_baseline(precedents_, workload.id))
        pairing.forced.insert(workload.id);
    }
    return pairing;
  }

  /// Checks one of the `parts` that run side by side, and writes its run.json.
  Report check_part(const Plan& part, JobContext& context, int parts) {
    if (!base_.dir().empty()) context.refuse_imports_from(base_.dir(), part.workloads);
    CheckJob job{context.job(part), precedents_, pairing()};
    job.checks_in_verdict = shard_.value_or(Shard{}).count * parts;
    RunContext run_context = context.run_context();
    // Outside Actions, --base-ref is how a branch is checked before it is merged.
    if (options_.base.ref && event_.name.empty()) run_context.pull_request = true;

    auto [report, run] = measure(job, context);
    run.context = run_context;
    write_run(context.out() / "run.json", run);
    if (options_.inspect) inspect_worst(report, job.workloads, *options_.inspect, context.runner());
    return report;
  }

  Report check_side_by_side(JobContext& context) {
    const auto folders = run_side_by_side(
        options_.job, plan_, context, [&](const Plan& part, JobContext& own, const Shard& place) {
          Report report = check_part(part, own, place.count);
          report.shard = place;
          write_file(own.out() / "part.json", report_json(report));
        });
    std::vector<Report> reports;
    for (const fs::path& folder : folders) {
      if (fs::exists(folder / "run.json") && fs::exists(folder / "part.json"))
        reports.push_back(read_report(folder / "part.json"));
      fs::remove(folder / "part.json");
    }
    write_run(context.out() / "run.json", joined_run(folders));
    Report merged = merge(reports);
    for (WorkloadResult& workload : merged.workloads) {
      if (workload.status == Status::Missing && interrupted()) workload.reason = kInterruptedReason;
    }
    return merged;
  }

  const BaseBuild& base_build(JobContext& context) {
    if (base_build_) return *base_build_;
    const double start = steady_seconds();
    BaseBuild& base = base_build_.emplace(base_.provide(context));
    if (base.has_build_step) base.building = {1, steady_seconds() - start};
    return base;
  }

  CheckResult measure(CheckJob& job, JobContext& context) {
    const fs::path journal_path = context.out() / "journal.jsonl";
    const std::string asked = job_fingerprint(job, base_, context);
    const std::string build = build_fingerprint(plan_, base_, context);
    const auto resumed =
        options_.resume ? resumed_journal(journal_path, asked, build) : std::nullopt;
    Journal journal = resumed ? *resumed : Journal::start(journal_path, asked, build, job.seed);
    job.seed = journal.seed();
    fs::remove(context.out() / "run.json");
    Progress progress(job.workloads, job.precedents.baselines,
                      [once = screened_once()](const Workload& workload) {
                        return once.contains(workload.id) ? 1 : screening_purposes(workload).size();
                      });
    const Execute execute = context.executor(progress);
    CheckResult checked =
        check(job, {[&](const Request& request) { return journal.replay_or(execute, request); },
                    [&] { return base_build(context); }});
    std::error_code ignored;
    // What the workloads wrote up to the interruption is no sign of a rebuild.
    fs::last_write_time(journal_path, fs::file_time_type::clock::now(), ignored);
    if (checked.run.complete) fs::remove(journal_path);
    if (resumed) checked.report.notes.emplace_back("This job was resumed after an interruption.");
    std::ranges::copy(base_.notes(context), std::back_inserter(checked.report.notes));
    return checked;
  }

  const CheckOptions& options_;
  std::optional<Repository> repository_ = Repository::at(fs::current_path());
  std::vector<std::string> notes_;
  Plan plan_;
  std::optional<Shard> shard_ = options_.shard;
  ActionsEvent event_ = read_event(own_environment());
  BaseSide base_;
  std::optional<BaseBuild> base_build_;
  Precedents precedents_;
  HistoryBaselines from_history_;
  std::vector<GateChange> loosened_;
  FileChange last_edit_;
  std::vector<WorkloadResult> skipped_;
};

}  // namespace

DryRun plan_check(const CheckOptions& options) {
  return CheckRun(options).dry_run();
}

void run_check(const CheckOptions& options, const std::function<void(const Report&)>& deliver) {
  CheckRun(options).run(deliver);
}

}  // namespace kernelgate
