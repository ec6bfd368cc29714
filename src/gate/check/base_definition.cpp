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

/// Adds the values that the settings' placeholders stand for.
Identity with_values(StringMap settings, const Workload& workload, const SuiteValues& values) {
  for (const auto& [key, text] : StringMap(settings)) {
    for (const auto& name : placeholders(text)) {
      if (values.vars.contains(name)) settings["vars." + name] = values.vars.at(name);
    }
  }
  for (const auto& [name, value] : workload.params) settings["matrix." + name] = value;
  return {.definition = std::move(settings)};
}

/// The settings that say which work is done and how it is measured.
Identity work_settings(const Workload& workload, const SuiteValues& values) {
  StringMap settings = workload.definition;
  std::erase_if(settings, [](const auto& setting) { return setting.first.starts_with("env."); });
  return with_values(std::move(settings), workload, values);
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
  return with_values(std::move(settings), workload, values);
}

}  // namespace

bool is_of_env(const Difference& difference) {
  return difference.subject.starts_with("env.");
}

std::vector<Difference> BaseDefinition::edited_values() const {
  auto edits = differences;
  std::erase_if(edits, [](const Difference& edit) {
    return !is_of_env(edit) && !edit.subject.starts_with("vars.");
  });
  return edits;
}

const Workload* predecessor(const Suite& earlier, const Workload& workload) {
  const auto found = std::ranges::find_if(
      earlier.workloads, [&](const Workload& old) { return workload.continues(old.id); });
  return found == earlier.workloads.end() ? nullptr : &*found;
}

std::vector<const Workload*> replaced_cells(const Suite& earlier, const Suite& now,
                                            const Workload& added) {
  std::vector<const Workload*> cells;
  for (const Workload& old : earlier.workloads) {
    const auto keeps_it = [&](const Workload& workload) { return workload.continues(old.id); };
    if (old.name == added.name && std::ranges::none_of(now.workloads, keeps_it))
      cells.push_back(&old);
  }
  return cells;
}

std::optional<BaseDefinition> base_definition(const Suite& earlier, const Workload& before,
                                              const Suite& now, const Workload& after,
                                              const std::string& target) {
  const auto differences_in = [&](auto settings) {
    return definition_differences(settings(before, values_of(earlier, target)),
                                  settings(after, values_of(now, target)));
  };
  const auto lists_target = [&](const Suite& suite) {
    return std::ranges::count(suite.targets, target, &Target::name) > 0;
  };
  BaseDefinition own{before, differences_in(all_settings)};
  if (own.differences.empty()) return std::nullopt;
  // A value that only one side uses may come from --set, and a report may become public.
  std::erase_if(own.differences, [&](const Difference& edit) {
    const std::string name = edit.subject.substr(edit.subject.find('.') + 1);
    return edit.subject.starts_with("vars.") &&
           value_in(earlier.vars, name) == value_in(now.vars, name);
  });
  own.edits_only_env = !own.edited_values().empty() && differences_in(work_settings).empty();
  own.target_is_new = lists_target(now) && !lists_target(earlier);
  // An id of its own keeps its logs, its scratch folder and its preparation apart.
  own.workload.id = after.id + "@base";
  own.workload.suite_values = values_of(earlier, target);
  return own;
}

}  // namespace kernelgate
