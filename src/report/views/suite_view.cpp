#include <fmt/format.h>

#include <algorithm>

#include "report/views/views.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

std::string commands_of(const Workload& workload, const StringMap& vars) {
  StringMap values = workload.params;
  values.insert(vars.begin(), vars.end());
  const auto line = [&](const Command& command) { return shell_line(command.arguments(values)); };
  std::vector<std::string> lines;
  for (const auto& [name, value] : workload.env)
    lines.push_back(fmt::format("env:      {}={}", name, expand(value, values)));
  if (!workload.prepare.empty()) lines.push_back("prepare:  " + line(workload.prepare));
  if (!workload.launcher.command.empty())
    lines.push_back("launcher: " + line(workload.launcher.command));
  if (workload.server) lines.push_back("server:   " + line(workload.server->command));
  lines.push_back("command:  " + line(workload.command));
  if (workload.accuracy) lines.push_back("accuracy: " + line(workload.accuracy->command));
  return join(lines, "\n");
}

std::string estimate(const Budget& budget, const std::vector<Workload>& workloads,
                     const Baselines& baselines) {
  constexpr int kRoundsForRed = 8;
  double screening = 0;
  double longest = 0;
  size_t unknown = 0;
  for (const Workload& workload : workloads) {
    const Baseline* baseline = find_baseline(baselines, workload.id);
    unknown += baseline == nullptr ? 1 : 0;
    const double each = baseline == nullptr ? 0 : baseline->typical.seconds;
    const double round = each * static_cast<double>(screening_purposes(workload).size());
    screening += round;
    longest = std::max(longest, round);
  }
  if (unknown == workloads.size())
    return "No workload has a baseline, so there is no estimate of the time.";
  const auto confirming = [&](int rounds) {
    return format_duration(std::min(2 * longest * rounds, budget.time_s));
  };
  return fmt::format(
      "Estimated time: {} if nothing is suspect{}, plus prepare and accuracy checks. Confirming a "
      "regression in the longest workload would add about {}, and at most {}.",
      format_duration(screening),
      unknown == 0 ? "" : fmt::format(" (without {} that have no baseline)", unknown),
      confirming(std::min(kRoundsForRed, budget.rounds)), confirming(budget.rounds));
}

}  // namespace

Document list_document(const std::vector<Workload>& workloads) {
  Table table{{"Workload", "Tags", "Profiler", "Metrics", "Accuracy", "Gate"}, "llllll"};
  for (const Workload& workload : workloads) {
    std::vector<std::string> metrics;
    for (const Metric& metric : workload.metrics) metrics.push_back(metric.name);
    table.rows.push_back({name_text(workload.id), name_text(join(workload.tags, ", ")),
                          name_of(workload.profiler), name_text(join(metrics, ", ")),
                          workload.accuracy ? "checked" : "", workload.gate ? "" : "shown only"});
  }
  return {without_empty_columns(std::move(table))};
}

Document dry_run_document(const Suite& suite, const std::vector<Workload>& workloads,
                          const Target& target, const Baselines& baselines) {
  Document document{
      Heading{2, fmt::format("Would check {} on ", count_of(workloads.size(), "workload")) +
                     name_text(target.name)}};
  const auto add = [&](const Workload& workload) {
    const std::string profiler =
        workload.profiler == Profiler::None
            ? "no profiler"
            : fmt::format("{}, {}", name_of(workload.profiler), name_of(workload.profiling));
    append(document, {Paragraph{name_text(workload.id) +
                                fmt::format(" ({}; {} baseline)", profiler,
                                            baselines.contains(workload.id) ? "has a" : "no")},
                      CodeBlock{commands_of(workload, suite.vars)}});
  };
  for (const auto& [label, command] :
       {std::pair("setup:    ", &suite.setup), {"teardown: ", &suite.teardown}}) {
    if (!command->empty())
      document.emplace_back(CodeBlock{label + shell_line(command->arguments(suite.vars))});
  }
  std::ranges::for_each(workloads, add);
  if (suite.control) add(*suite.control);
  document.emplace_back(Paragraph{estimate(suite.policy.budget, workloads, baselines)});
  return document;
}

}  // namespace kernelgate
