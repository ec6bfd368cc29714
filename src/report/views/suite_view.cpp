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
                     const Baselines& baselines, const std::set<std::string>& screened_once) {
  constexpr int kExecutionsForRed = 10;  // On a calm runner.
  int executions = 0;
  double screening = 0;
  double longest = 0;
  size_t unknown = 0;
  for (const Workload& workload : workloads) {
    const Baseline* baseline = find_baseline(baselines, workload.id);
    unknown += baseline == nullptr ? 1 : 0;
    const double each = baseline == nullptr ? 0 : baseline->typical.seconds;
    const int kinds = screened_once.contains(workload.id)
                          ? 1
                          : static_cast<int>(screening_purposes(workload).size());
    executions += kinds;
    screening += each * kinds;
    longest = std::max(longest, each);
  }
  if (workloads.empty()) return "The change touches no workload's paths, so nothing would run.";
  if (unknown == workloads.size())
    return "No workload has a baseline, so there is no estimate of the time.";
  const auto confirming = [&](int more) {
    return fmt::format("{} and {}", count_of(static_cast<size_t>(more), "execution"),
                       format_duration(std::min(longest * more, budget.time_s)));
  };
  return fmt::format(
      "Estimated time: {} for {} in a clean job{}, plus prepare and accuracy checks. A red in the "
      "longest workload would add about {}, and at most {}.",
      format_duration(screening), count_of(static_cast<size_t>(executions), "execution"),
      unknown == 0 ? "" : fmt::format(" (without {} that have no baseline)", unknown),
      confirming(std::min(kExecutionsForRed, 2 * budget.rounds)), confirming(2 * budget.rounds));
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
                          const Target& target, const Baselines& baselines,
                          const std::set<std::string>& screened_once) {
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
  document.emplace_back(
      Paragraph{estimate(suite.policy.budget, workloads, baselines, screened_once)});
  return document;
}

}  // namespace kernelgate
