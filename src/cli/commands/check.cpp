#include "gate/check/check.h"

#include <memory>

#include "cli/ad_hoc.h"
#include "cli/base_side.h"
#include "cli/output.h"
#include "cli/probing.h"
#include "cli/program.h"
#include "cli/remembered.h"
#include "cli/side_by_side.h"
#include "gate/baselines/gate_changes.h"
#include "gate/check/shards.h"
#include "gate/rules.h"
#include "gate/verdict/wording.h"
#include "report/views/dry_run_view.h"
#include "runner/process/environment.h"
#include "store/baselines.h"
#include "store/documents.h"
#include "store/journal.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

struct CheckOptions {
  JobOptions context;
  BaseOptions base;
  AdHocOptions ad_hoc;
  std::string format = "text";
  std::optional<std::string> build;
  std::optional<std::string> shard;
  std::optional<std::string> time;
  std::optional<int> rounds;
  std::optional<int> executions;
  std::string inspect;
  bool rules_from_base = false;
  bool dry_run = false;
  bool resume = false;
};

Shard parse_shard(const std::string& text) {
  const auto parts = split(text, '/');
  const uint64_t index = parse_unsigned(parts.front()).value_or(0);
  const uint64_t count = parse_unsigned(parts.back()).value_or(0);
  if (parts.size() != 2 || index < 1 || index > count || count > kMostShards)
    throw Error("--shard {}: expected I/N, from 1/N to N/N", text);
  return {static_cast<int>(index), static_cast<int>(count)};
}

Plan plan_for(const CheckOptions& options) {
  const bool ad_hoc = !options.ad_hoc.command.empty();
  if (!ad_hoc && (options.ad_hoc.rate || !options.ad_hoc.profiler.empty()))
    throw Error("--rate and --profiler go with -- COMMAND; a suite has its own keys for them");
  Plan plan = ad_hoc ? make_plan(ad_hoc_suite(options.ad_hoc, options.context), options.context)
                     : load_plan(options.context);
  if (options.build) plan.suite.base.build = literal_script(*options.build);
  return plan;
}

/// The same options, with the values of variables left out: the report may become public.
std::string accept_command(const SuiteOptions& options, const Report& report) {
  std::vector<std::string> line{"kernelgate", "baseline", "update"};
  for (const WorkloadResult& workload : report.workloads) {
    if (workload.gate && workload.status == Status::Regressed)
      line.insert(line.end(), {"--only", workload.id});
  }
  if (line.back() == "update") return "";
  if (options.config) line.insert(line.end(), {"--config", *options.config});
  if (options.target) line.insert(line.end(), {"--target", *options.target});
  if (options.baselines != SuiteOptions().baselines)
    line.insert(line.end(), {"--baselines", options.baselines});
  for (const auto& setting : options.settings)
    line.insert(line.end(), {"--set", setting.substr(0, setting.find('=')) + "=..."});
  return shell_line(line);
}

/// All that the samples of an interrupted job must have in common with this one's.
std::string job_fingerprint(const CheckJob& job, const BaseSide& base, const JobContext& context) {
  std::vector<std::string> parts{
      job.origin.commit, job.origin.target, base.commit(), workloads_json(job.workloads),
      job.origin.dirty ? context.repository()->uncommitted_changes() : ""};
  for (const auto& [name, value] : job.vars) parts.insert(parts.end(), {name, value});
  return fingerprint(shell_line(parts));
}

Journal open_journal(const fs::path& path, bool resume, const std::string& job, uint32_t seed) {
  if (auto journal = resume ? Journal::resume(path, job) : std::nullopt) return std::move(*journal);
  if (resume) tell("there is no interrupted job in --out, so this one starts afresh");
  return Journal::start(path, job, seed);
}

/// Sets the job against the gate as it was before the change, and returns what the change loosens.
std::vector<GateChange> add_earlier_gate(CheckJob& job, const CheckOptions& options,
                                         const Plan& plan, const BaseSide& base) {
  job.precedents.earlier_baselines = base.baselines(options.context.baselines, plan);
  const auto earlier = base.suite(options.context);
  if (!earlier && options.rules_from_base)
    throw Error("--rules-from-base: the base has no usable {}; give --base-ref or --base-dir",
                options.context.config_path().string());
  if (!earlier) return {};
  for (const Workload& workload : job.workloads) {
    const auto old = std::ranges::find_if(
        earlier->workloads, [&](const Workload& other) { return workload.continues(other.id); });
    if (old == earlier->workloads.end()) {
      job.precedents.added.insert(workload.id);
    } else if (base.wanted()) {
      job.precedents.in_base_suite.insert(workload.id);
    }
  }
  if (options.rules_from_base) {
    job.policy = earlier->policy;
    set_region_rules(job.workloads, job.policy, plan.target);
  }
  return suite_changes(*earlier, plan.suite, plan.target.name, job.precedents.baselines);
}

/// The history's baselines take the files' place, except where the change brings a new file.
void prefer_history(CheckJob& job, const Baselines& from_history) {
  for (const auto& [id, baseline] : from_history) {
    const auto file = [&id = id](const Baselines& files) {
      return files.contains(id) ? baseline_yaml(files.at(id)) : "";
    };
    const bool brought = job.precedents.earlier_baselines && id != kControlId &&
                         job.precedents.baselines.contains(id) &&
                         file(job.precedents.baselines) != file(*job.precedents.earlier_baselines);
    if (!brought) job.precedents.baselines[id] = baseline;
    if (job.precedents.earlier_baselines) (*job.precedents.earlier_baselines)[id] = baseline;
  }
}

int show_plan(const CheckOptions& options, Plan plan, const Baselines& baselines) {
  plan.suite.policy.budget.rounds = options.rounds.value_or(plan.suite.policy.budget.rounds);
  print(options.format == "json"
            ? workloads_json(plan.workloads)
            : render(dry_run_document(plan.suite, plan.workloads, plan.target, baselines),
                     options.format));
  return kPassed;
}

void apply_budget(CheckJob& job, const CheckOptions& options, const Plan& plan,
                  const BaseSide& base) {
  Budget& budget = job.policy.budget;
  budget.rounds = options.rounds.value_or(budget.rounds);
  if (options.time) budget.time_s = seconds_option("--time", *options.time);
  job.pairing.base_is_built = options.base.dir.has_value();
  if (!options.ad_hoc.command.empty()) job.precedents.in_base_suite = {job.workloads.front().id};
  job.pairing.least_rounds = options.executions.value_or(0);
  job.pairing.always =
      base.wanted() && (plan.suite.base.when == BaseWhen::Always || options.executions);
}

/// All that a job is compared with, and what it measures for itself.
class CheckRun {
 public:
  CheckRun(const CheckOptions& options, const Plan& plan, Baselines files, int shards)
      : options_(options),
        files_(std::move(files)),
        shards_(shards),
        base_(options.base, plan, Repository::at(fs::current_path()), event_) {
    if (!options.ad_hoc.command.empty() && !base_.wanted())
      throw Error("-- COMMAND has no baseline, so it needs --base-ref or --base-dir");
    if (options.base.database) {
      from_history_ =
          baselines_from_history(History(*options.base.database), base_.ancestry(),
                                 plan.with_control(), plan.target.name, plan.suite.policy);
    }
  }

  [[nodiscard]] Baselines baselines() const {
    Baselines all = from_history_.baselines;
    all.insert(files_.begin(), files_.end());
    return all;
  }

  /// Also writes run.json. `parts` is how many plans share the job.
  Report check_plan(const Plan& plan, JobContext& context, int parts) {
    CheckJob job{context.job(plan)};
    job.precedents.baselines = files_;
    const auto loosened = options_.ad_hoc.command.empty()
                              ? add_earlier_gate(job, options_, plan, base_)
                              : std::vector<GateChange>{};
    prefer_history(job, from_history_.baselines);
    apply_budget(job, options_, plan, base_);
    if (base_.wanted()) job.pairing.forced = from_history_.force_pairing;
    job.checks_in_verdict = shards_ * parts;
    RunContext run_context = context.run_context();
    // Outside Actions, that is how a branch is checked before it is merged.
    if (options_.base.ref && event_.name.empty()) run_context.pull_request = true;

    auto [report, run] = measure(job, context);
    run.context = run_context;
    write_file(context.out() / "run.json", run_json(run));
    if (!from_history_.note.empty()) report.notes.push_back(from_history_.note);
    report.pull_request = event_.pull_request;
    report.head_commit = event_.head_commit;
    report.gate_changes.insert(report.gate_changes.end(), loosened.begin(), loosened.end());
    if (options_.rules_from_base && !loosened.empty())
      report.notes.emplace_back(
          "The base's tolerances were applied; this change's hold once it is merged.");
    if (const auto probe = enum_named<Probe>(options_.inspect))
      inspect_worst(report, job.workloads, *probe, context.runner());
    return report;
  }

  Report check_side_by_side(const Plan& plan, JobContext& context) {
    const auto folders =
        run_side_by_side(options_.context, plan, context,
                         [&](const Plan& part, JobContext& own, const Shard& place) {
                           Report report = check_plan(part, own, place.count);
                           report.shard = place;
                           write_file(own.out() / "part.json", report_json(report));
                         });
    std::vector<Report> reports;
    for (const fs::path& folder : folders) {
      if (fs::exists(folder / "run.json") && fs::exists(folder / "part.json"))
        reports.push_back(read_report(folder / "part.json"));
      fs::remove(folder / "part.json");
    }
    write_file(context.out() / "run.json", run_json(joined_run(folders)));
    Report merged = merge(reports);
    for (WorkloadResult& workload : merged.workloads) {
      if (workload.status == Status::Missing && interrupted()) workload.reason = kInterruptedReason;
    }
    return merged;
  }

 private:
  CheckResult measure(CheckJob& job, JobContext& context) {
    const fs::path journal_path = context.out() / "journal.jsonl";
    Journal journal =
        open_journal(journal_path, options_.resume, job_fingerprint(job, base_, context), job.seed);
    job.seed = journal.seed();
    fs::remove(context.out() / "run.json");
    Progress progress(job.workloads, job.precedents.baselines, screening_purposes, 1);
    const Execute execute = context.executor(progress);
    CheckResult checked =
        check(job, {[&](const Request& request) { return journal.replay_or(execute, request); },
                    [&] { return base_.provide(context); }});
    if (checked.run.complete) fs::remove(journal_path);
    if (options_.resume)
      checked.report.notes.emplace_back(
          "This job was resumed, and took the build to be what it was before.");
    for (auto& warning : base_.warnings(job.workloads, context))
      checked.report.notes.push_back(std::move(warning));
    return checked;
  }

  const CheckOptions& options_;
  Baselines files_;
  int shards_;
  ActionsEvent event_ = read_event(own_environment());
  BaseSide base_;
  HistoryBaselines from_history_;
};

int run_check(const CheckOptions& options) {
  const bool ad_hoc = !options.ad_hoc.command.empty();
  if (!options.dry_run) remove_reports(options.context.out);
  Plan plan = plan_for(options);
  const Baselines files =
      ad_hoc ? Baselines{}
             : load_baselines(options.context.baselines, plan.target.name, plan.with_control());
  std::optional<Shard> shard;
  if (options.shard) keep_shard(plan.workloads, files, shard.emplace(parse_shard(*options.shard)));
  CheckRun check_job(options, plan, files, shard ? shard->count : 1);
  if (options.dry_run) return show_plan(options, plan, check_job.baselines());

  JobContext context(options.context, plan);
  const std::string guessed =
      ad_hoc && !options.ad_hoc.rate ? guess_rate(plan.workloads.front(), context.runner()) : "";
  Report report = runs_side_by_side(plan, context) ? check_job.check_side_by_side(plan, context)
                                                   : check_job.check_plan(plan, context, 1);
  report.shard = shard;
  if (!guessed.empty()) report.notes.push_back(guessed);
  if (!ad_hoc) {
    report.accept_command = accept_command(options.context, report);
    std::ranges::copy(idle_rules(plan.suite), std::back_inserter(report.notes));
  }
  return deliver(report, options.format, context.out());
}

}  // namespace

void add_check_command(Options& program) {
  const auto values = std::make_shared<CheckOptions>();
  Options options = program.command(
      "check", "Measure, compare, confirm suspects and write the report",
      "kernelgate check --tag pr\nkernelgate check --base-ref main --build make -- build/benchmark",
      [values] { return run_check(*values); });
  values->context.declare(options);
  add_report_format(options, values->format);
  values->base.declare(options);
  options.option("--db FILE", values->base.database,
                 "Take baselines and day-to-day noise from this history");
  options.option("--build SCRIPT", values->build, "Builds the base, in place of base.build");
  options.flag("--rules-from-base", values->rules_from_base,
               "Take tolerances and budgets from the base's suite");
  options.option("--shard I/N", values->shard, "Only this part of the suite; see `merge`");
  options.number("--rounds N", values->rounds, 0,
                 "The most rounds for a suspect, in place of budget.rounds");
  options.option("--time DURATION", values->time,
                 "The most time for all suspects, in place of budget.time");
  options.number("--executions N", values->executions, 1,
                 "Take at least N of each side, for a sharper interval");
  options.choice("--inspect PROBE", values->inspect, names_of<Probe>(),
                 "Look inside the worst regressed kernel");
  options.flag("--dry-run", values->dry_run, "Show what would run, and how long it would take");
  options.flag("--resume", values->resume, "Continue the interrupted job in --out");
  values->ad_hoc.declare(options);
}

}  // namespace kernelgate
