#include "gate/check/base_definition.h"

#include <fmt/format.h>

#include <algorithm>

#include "util/parsing/numbers.h"

namespace kernelgate {
namespace {

SuiteValues values_of(const Suite& suite, const std::string& target) {
  const auto found = std::ranges::find(suite.targets, target, &Target::name);
  return {suite.vars, found == suite.targets.end() ? StringMap{} : found->env};
}

/// The workload's definition, with the settings that leave results comparable but can make an
/// execution fail.
Identity all_settings(const Workload& workload, const SuiteValues& values) {
  StringMap settings = workload.definition;
  settings["timeout"] = format_duration(workload.timeout_s);
  settings["profiler_path"] = workload.profiler_path;
  if (const auto& check = workload.accuracy) {
    settings.insert({{"accuracy.command", check->command.text()},
                     {"accuracy.pass", check->pass},
                     {"accuracy.fail", check->fail}});
  }
  if (const auto& server = workload.server) {
    settings["server.ready"] = fmt::format("{}{} within {}", server->ready_url, server->ready_log,
                                           format_duration(server->ready_timeout_s));
  }
  for (const auto* list : {&workload.metrics, &workload.counts}) {
    for (const Metric& metric : *list) {
      if (!metric.regex.empty() || !metric.pointer.empty())
        settings["the source of " + metric.name] = metric.regex + metric.pointer;
      settings.erase("metric." + metric.name);
    }
  }
  for (const auto& [left, relation, right] : workload.requirements)
    settings["require " + left] += name_of(relation) + " " + right;
  for (const auto& [name, value] : values.target_env) settings.emplace("env." + name, value);
  for (const auto& [key, text] : StringMap(settings)) {
    for (const auto& name : placeholders(text)) {
      if (values.vars.contains(name)) settings["vars." + name] = values.vars.at(name);
    }
  }
  return {.definition = std::move(settings)};
}

}  // namespace

std::optional<BaseDefinition> base_definition(const Suite& earlier, const Workload& before,
                                              const Suite& now, const Workload& after,
                                              const std::string& target) {
  BaseDefinition own{before,
                     definition_differences(all_settings(before, values_of(earlier, target)),
                                            all_settings(after, values_of(now, target)))};
  if (own.differences.empty()) return std::nullopt;
  // An id of its own keeps its logs, its scratch folder and its preparation apart.
  own.workload.id = after.id + "@base";
  own.workload.suite_values = values_of(earlier, target);
  return own;
}

}  // namespace kernelgate
