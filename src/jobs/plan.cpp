#include "jobs/plan.h"

#include "config/load.h"
#include "gate/rules.h"
#include "jobs/console.h"
#include "runner/runner.h"
#include "util/text.h"

namespace kernelgate {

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
  for (const auto& warning : matrix_secret_warnings(suite)) tell(warning);
  if (options.profiler) override_profiler(suite, *options.profiler);
  Plan plan{.target = select_target(suite, options.target, detected_arch()),
            .workloads = select_workloads(suite, options.filter)};
  set_region_rules(plan.workloads, suite.policy, plan.target);
  plan.suite = std::move(suite);
  return plan;
}

Plan load_plan(const SuiteOptions& options) {
  return make_plan(load_suite(options.config_path(), options.settings), options);
}

}  // namespace kernelgate
