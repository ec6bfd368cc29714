#include "config/load.h"

#include <algorithm>

#include "config/sections.h"
#include "util/error.h"
#include "util/io/input.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr size_t kLargestSuite = size_t{4} << 20U;

std::string suite_text(const fs::path& path) {
  if (!fs::exists(path))
    throw Error(
        "{}: no such file; go to the suite's folder, or write a suite with `kernelgate init -- "
        "COMMAND`",
        path.string());
  return read_whole_text(path, kLargestSuite);
}

void check_top_level(const Yaml& root) {
  root.allow_keys({"version", "vars", "targets", "defaults", "base", "control", "tolerances",
                   "renames", "false_alarm_rate", "budget", "accept", "setup", "teardown",
                   "parallel", "workloads"});
  const Yaml* version = root.find("version");
  if (version == nullptr) root.fail("the suite needs a line 'version: 1'");
  if (version->integer(1) != 1)
    version->fail(fmt::format("this kernelgate reads version 1, not {}; upgrade kernelgate",
                              version->text()));
}

StringMap read_vars(const Yaml& root, const std::vector<std::string>& settings) {
  const Yaml* node = root.find("vars");
  std::vector<std::string> declared;
  StringMap vars;
  for (const Yaml& entry : entries_of(node)) {
    check_variable_name(entry);
    declared.push_back(entry.key());
    if (!entry.is_null()) vars[entry.key()] = entry.text();
  }
  for (const std::string& setting : settings) {
    const size_t equals = setting.find('=');
    if (equals == std::string::npos) throw Error("--set: expected VAR=VALUE");
    const std::string name = setting.substr(0, equals);
    if (std::ranges::find(declared, name) == declared.end()) {
      throw Error("--set: the suite has no variable '{}' under vars; {}", name,
                  spelling_hint(name, declared));
    }
    vars[name] = setting.substr(equals + 1);
    if (vars[name] == "...") throw Error("--set {}: put the value in place of the dots", setting);
  }
  for (const Yaml& entry : entries_of(node)) {
    if (!vars.contains(entry.key()))
      entry.fail(fmt::format("has no value; give a value with --set {}=VALUE", entry.key()));
  }
  return vars;
}

std::vector<Target> read_targets(const Yaml* node, const Scope& scope) {
  std::vector<Target> targets;
  for (const Yaml& entry : entries_of(node)) {
    entry.allow_keys({"arch", "env"});
    Target& target = targets.emplace_back(Target{entry.key()});
    if (const Yaml* arch = entry.find("arch")) target.arch = arch->text();
    scope.add_env(target.env, entry.find("env"));
  }
  return targets;
}

BaseSettings read_base(const Yaml& node, const Scope& scope) {
  node.allow_keys({"build", "ref", "when", "env", "identity", "timeout"});
  BaseSettings base;
  if (const Yaml* value = node.find("build")) base.build = scope.command(*value);
  if (const Yaml* value = node.find("ref")) base.ref = value->text();
  if (const Yaml* value = node.find("when")) base.when = value->choice<BaseWhen>();
  if (const Yaml* value = node.find("identity")) base.identity = scope.command(*value);
  if (const Yaml* value = node.find("timeout")) base.timeout_s = positive_seconds(*value);
  scope.add_env(base.env, node.find("env"));
  return base;
}

}  // namespace

Suite parse_suite(const std::string& text, const std::string& file,
                  const std::vector<std::string>& settings) {
  const Yaml root = Yaml::parse(text, file);
  check_top_level(root);
  Suite suite{.vars = read_vars(root, settings), .policy = read_policy(root, file)};
  const Scope scope(suite.vars);
  suite.targets = read_targets(root.find("targets"), scope);
  if (const Yaml* base = root.find("base")) suite.base = read_base(*base, scope);
  if (const Yaml* control = root.find("control")) suite.control = read_control(*control, scope);
  if (const Yaml* value = root.find("setup")) suite.setup = scope.command(*value);
  if (const Yaml* value = root.find("teardown")) suite.teardown = scope.command(*value);
  if (const Yaml* value = root.find("parallel")) suite.parallel = value->integer(1);
  suite.workloads = read_workloads(root.find("workloads"), root.find("defaults"), scope);
  hide_secrets_of(suite);
  return suite;
}

Suite load_suite(const fs::path& path, const std::vector<std::string>& settings) {
  return parse_suite(suite_text(path), path, settings);
}

Suite parse_other_suite(const std::string& text, const std::string& file, const StringMap& vars,
                        const std::vector<std::string>& given) {
  const Yaml root = Yaml::parse(text, file);
  std::vector<std::string> settings;
  for (const Yaml& entry : entries_of(root.find("vars"))) {
    const auto names_it = [&](const std::string& each) {
      return each.starts_with(entry.key() + "=");
    };
    if (vars.contains(entry.key()) && (entry.is_null() || std::ranges::any_of(given, names_it)))
      settings.push_back(entry.key() + "=" + vars.at(entry.key()));
  }
  return parse_suite(text, file, settings);
}

Policy load_policy(const fs::path& path) {
  const Yaml root = Yaml::parse(suite_text(path), path);
  check_top_level(root);
  return read_policy(root, path);
}

}  // namespace kernelgate
