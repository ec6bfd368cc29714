#include "runner/process/environment.h"

#include <unistd.h>

#include "util/parsing/regex.h"
#include "util/secrets.h"
#include "util/text.h"

namespace kernelgate {

const StringMap& own_environment() {
  static const StringMap kEnvironment = [] {
    StringMap environment;
    for (char** entry = environ; *entry != nullptr; ++entry) {
      const std::string text = *entry;
      const size_t equals = text.find('=');
      if (equals != std::string::npos)
        environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
    return environment;
  }();
  return kEnvironment;
}

std::string environment_value(const std::string& name, const std::string& if_empty) {
  const std::string value = value_in(own_environment(), name);
  return value.empty() ? if_empty : value;
}

StringMap scrubbed(StringMap environment) {
  static const Regex kUnwanted(
      R"(\A(ACTIONS_.*|INPUT_.*TOKEN|ROCPROF_.*|CI_JOB_JWT.*|(GITHUB|GH|GITLAB|CI|KERNELGATE)_(.*_)?(TOKEN|PASSWORD|PAT)|)"
      R"(GITHUB_(OUTPUT|ENV|PATH|STATE|STEP_SUMMARY))\z)");
  std::erase_if(environment,
                [](const auto& variable) { return kUnwanted.found_in(variable.first); });
  return environment;
}

std::string fill_setting(std::string setting, const TextFor& literal, const TextFor& reference) {
  std::string value;
  for (size_t start = setting.find("${");
       start != std::string::npos && contains(setting.substr(start), "}");
       start = setting.find("${")) {
    const size_t end = setting.find('}', start);
    value +=
        literal(setting.substr(0, start)) + reference(setting.substr(start + 2, end - start - 2));
    setting.erase(0, end + 1);
  }
  return value + literal(setting);
}

void apply_settings(StringMap& environment, const StringMap& settings, const StringMap& values) {
  const StringMap before = environment;
  for (const auto& [name, setting] : settings) {
    environment[name] = fill_setting(
        setting, [&](const std::string& text) { return expand(text, values); },
        [&](const std::string& other) { return value_in(before, other); });
  }
}

std::string describe(const Invocation& invocation) {
  std::vector<std::string> line{"env"};
  for (const auto& [name, value] : own_environment()) {
    if (!invocation.environment.contains(name)) line.insert(line.end(), {"-u", name});
  }
  for (const auto& [name, value] : invocation.environment) {
    if (!own_environment().contains(name) || environment_value(name) != value)
      line.push_back(name + "=" + (is_secret(name) ? "***" : value));
  }
  if (line.size() == 1) line.clear();
  line.insert(line.end(), invocation.arguments.begin(), invocation.arguments.end());
  hide_secrets_of(invocation);
  for (std::string& word : line) word = masked(word);
  return "cd " + shell_quote(invocation.directory.string()) + " && " + shell_line(line);
}

}  // namespace kernelgate
