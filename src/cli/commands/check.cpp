#include "cli/flags.h"
#include "cli/output.h"
#include "cli/program.h"
#include "jobs/check_run.h"
#include "report/views/views.h"
#include "store/documents.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

struct CheckCommand : CheckOptions {
  OutputFormat format = OutputFormat::Text;
  bool dry_run = false;
};

Shard parse_shard(const std::string& text) {
  const auto parts = split(text, '/');
  const uint64_t index = parse_unsigned(parts.front()).value_or(0);
  const uint64_t count = parse_unsigned(parts.back()).value_or(0);
  if (parts.size() != 2 || index < 1 || index > count || count > kMostShards)
    throw Error("--shard {}: expected I/N, from 1/N to N/N", text);
  return {static_cast<int>(index), static_cast<int>(count)};
}

int show_plan(const CheckCommand& command) {
  if (command.format == OutputFormat::Junit)
    throw Error("--dry-run has no results to write as JUnit; choose another --format");
  const auto [plan, baselines, screened_once] = plan_check(command);
  print(command.format == OutputFormat::Json
            ? workloads_json(plan.workloads)
            : render(dry_run_document(plan.suite, plan.workloads, plan.target, baselines,
                                      screened_once),
                     command.format));
  return kPassed;
}

int check_or_show_plan(const CheckCommand& command) {
  if (command.dry_run) return show_plan(command);
  remove_reports(command.job.out);
  int exit_code = kInconclusive;
  run_check(command, [&](const Report& report) {
    exit_code = deliver(report, command.format, fs::absolute(command.job.out));
  });
  return exit_code;
}

}  // namespace

void add_check_command(Options& program) {
  auto [options, values] = program.command(
      "check", "Measure, compare, confirm suspects and write the report",
      "kernelgate check --tag pr\nkernelgate check --base-ref main --build make -- build/benchmark",
      check_or_show_plan);
  declare(options, values.job);
  declare_report_format(options, values.format);
  declare(options, values.base);
  options.option("--db FILE", values.base.database,
                 "Take baselines and day-to-day noise from this history");
  options.option("--build SCRIPT", values.build, "Builds the base, in place of base.build");
  options.flag("--rules-from-base", values.rules_from_base,
               "Take tolerances, budgets and `gate` from the base's suite");
  options.parsed("--shard I/N", "Only this part of the suite; see `merge`",
                 [&shard = values.shard](const std::string& text) { shard = parse_shard(text); });
  options.number("--rounds N", values.rounds, 0,
                 "Half of the most executions for a suspect, in place of budget.rounds");
  options.seconds("--time DURATION", values.time_s,
                  "The most time for all suspects, in place of budget.time");
  options.flag("--fail-fast", values.fail_fast,
               "Stop confirming at the first red, as budget.reds: 1 does");
  options.number("--executions N", values.executions, 1,
                 "Take at least N executions of each side, for a sharper interval");
  options.choice("--inspect PROBE", values.inspect, "Look inside the worst regressed kernel");
  options.flag("--dry-run", values.dry_run, "Show what would run, and how long that would take");
  options.flag("--resume", values.resume, "Continue the interrupted job in --out");
  declare(options, values.ad_hoc);
}

}  // namespace kernelgate
