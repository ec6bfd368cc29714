#include "util/secrets.h"

#include <fmt/format.h>

#include <set>

#include "config/load.h"
#include "config/sections.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

void hide_settings(const StringMap& env, const StringMap& values) {
  for (const auto& [name, setting] : env) {
    // A reference to the environment is filled in, and hidden, when the command starts.
    if (!contains(setting, "${")) hide_variable(name, expand(setting, values));
  }
}

void hide_command(const Command& command, const StringMap& values) {
  auto words = command.shell ? rough_words(command.text()) : command.words;
  for (std::string& word : words) word = expand(word, values);
  hide_arguments(words);
}

void hide_secrets_of(const Workload& workload, const StringMap& vars) {
  declare_public(workload.id);
  declare_public(workload.summary.window.text());
  for (const Metric& metric : workload.metrics)
    declare_public(join({metric.name, metric.unit, metric.regex, metric.pointer}, "\n"));
  for (const auto& [name, value] : workload.params) {
    if (!parse_number(value)) hide_variable(name, value);
  }
  StringMap values = workload.params;
  values.insert(vars.begin(), vars.end());
  hide_settings(workload.env, values);
  hide_command(workload.launcher.command, values);
  for (const Stage stage : {Stage::Prepare, Stage::Server, Stage::Command, Stage::Accuracy})
    hide_command(workload.command_of(stage), values);
}

}  // namespace

void hide_secrets_of(const Suite& suite) {
  for (const auto& [name, value] : suite.vars) hide_variable(name, value);
  for (const Target& target : suite.targets) {
    declare_public(target.name);
    hide_settings(target.env, suite.vars);
  }
  for (const ToleranceRule& rule : suite.policy.tolerances)
    declare_public(join({rule.match.metric, rule.match.kernel, rule.match.region}, "\n"));
  hide_settings(suite.base.env, suite.vars);
  for (const Command& command :
       {suite.setup, suite.teardown, suite.base.build, suite.base.identity})
    hide_command(command, suite.vars);
  if (suite.control) hide_secrets_of(*suite.control, suite.vars);
  for (const Workload& workload : suite.workloads) hide_secrets_of(workload, suite.vars);
}

std::vector<std::string> matrix_secret_warnings(const Suite& suite) {
  std::set<std::string> warnings;
  for (const Workload& workload : suite.workloads) {
    for (const auto& [name, value] : workload.params) {
      if (masked_fully(value) == value) continue;
      warnings.insert(fmt::format(
          "warning: `{}` in the matrix of {} seems to hold a secret. A matrix's values are part of "
          "ids, which reports and the paths of baselines show; move it to `vars`",
          name, workload.name));
    }
  }
  return {warnings.begin(), warnings.end()};
}

}  // namespace kernelgate
