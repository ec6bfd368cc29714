#include "cli/selection.h"

#include "config/load.h"
#include "gate/rules.h"
#include "runner/runner.h"
#include "util/error.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {

void SuiteOptions::declare_config(Options& options) {
  options.option("--config FILE", config, "The suite (default: kernelgate.yaml)");
  options.option("--only GLOB", filter.globs,
                 "Only workloads with this id or name; can be repeated");
  options.option("--target NAME", target, "The target (default: detected)");
  options.option("--set VAR=VALUE", settings, "Set one of the suite's vars; can be repeated");
}

void SuiteOptions::declare(Options& options) {
  declare_config(options);
  options.option("--tag TAG", filter.tags, "Only workloads with this tag; can be repeated");
  options.option("--baselines DIR", baselines, "Where the baselines are");
}

Policy SuiteOptions::policy() const {
  return has_suite() ? load_policy(config_path()) : Policy{};
}

std::vector<Workload> Plan::with_control() const {
  auto all = workloads;
  if (suite.control) all.push_back(*suite.control);
  return all;
}

void set_region_rules(std::vector<Workload>& workloads, const Policy& policy,
                      const Target& target) {
  for (Workload& workload : workloads) {
    workload.summary = Rules(policy, workload, target.name).with_regions(workload.summary);
    const auto& globs = workload.summary.ignored_regions;
    workload.definition.erase("ignored_regions");
    if (!globs.empty() && workload.profiler != Profiler::None)
      workload.definition["ignored_regions"] = shell_line(globs);
  }
}

Plan make_plan(Suite suite, const SuiteOptions& options) {
  Plan plan{.target = select_target(suite, options.target, detected_arch()),
            .workloads = select_workloads(suite, options.filter)};
  set_region_rules(plan.workloads, suite.policy, plan.target);
  plan.suite = std::move(suite);
  return plan;
}

Plan load_plan(const SuiteOptions& options) {
  return make_plan(load_suite(options.config_path(), options.settings), options);
}

double seconds_option(const std::string& option, const std::string& text) {
  const auto seconds = parse_duration(text);
  if (!seconds)
    throw Error("{} {}: expected a duration with its unit, such as 90s or 20m", option, text);
  return *seconds;
}

}  // namespace kernelgate
