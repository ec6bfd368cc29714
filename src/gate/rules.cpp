#include "gate/rules.h"

#include <algorithm>
#include <cmath>

#include "util/text.h"

namespace kernelgate {
namespace {

constexpr double kDefaultRate = 0.03;
constexpr double kDefaultKernel = 0.05;
constexpr double kDefaultImpact = 0.01;

bool selects(const std::string& glob, const std::string& name) {
  return glob.empty() || glob == name || glob_matches(glob, name);
}

/// Takes over what the rule sets; `slowdown` is whichever of its fields applies.
void apply(Tolerance& tolerance, const ToleranceRule& rule, std::optional<double> slowdown) {
  if (slowdown) tolerance.rule = rule.origin;
  tolerance.slowdown = slowdown.value_or(tolerance.slowdown);
  tolerance.ignore = rule.ignore.value_or(tolerance.ignore);
}

}  // namespace

Rules::Rules(const Policy& policy, const Identity& workload, const std::string& target)
    : renames_(policy.renames) {
  for (const ToleranceRule& rule : policy.tolerances) {
    const bool for_workload =
        selects(rule.match.workload, workload.id) || selects(rule.match.workload, workload.name);
    if (for_workload && selects(rule.match.target, target)) rules_.push_back(rule);
  }
}

Tolerance Rules::for_metric(const std::string& name) const {
  Tolerance tolerance{kDefaultRate};
  for (const ToleranceRule& rule : rules_) {
    if (rule.match.kernel.empty() && rule.match.region.empty() && selects(rule.match.metric, name))
      apply(tolerance, rule, rule.rate);
  }
  return tolerance;
}

Tolerance Rules::for_kernel(const std::string& name) const {
  Tolerance tolerance{kDefaultKernel, kDefaultImpact};
  for (const ToleranceRule& rule : rules_) {
    if (!rule.match.metric.empty() || !rule.match.region.empty() ||
        !selects(rule.match.kernel, name))
      continue;
    apply(tolerance, rule, rule.kernel);
    if (rule.impact || rule.no_more) tolerance.rule = rule.origin;
    tolerance.impact = rule.impact.value_or(tolerance.impact);
    tolerance.no_more = rule.no_more.value_or(tolerance.no_more);
  }
  return tolerance;
}

std::optional<Tolerance> Rules::for_region(const std::string& name) const {
  std::optional<Tolerance> tolerance;
  for (const ToleranceRule& rule : rules_) {
    if (rule.match.region.empty() || !selects(rule.match.region, name)) continue;
    if (!tolerance) tolerance = {for_metric(std::string(kKernelTime)).slowdown};
    apply(*tolerance, rule, rule.rate ? rule.rate : rule.kernel);
    tolerance->impact = rule.impact.value_or(tolerance->impact);
  }
  return tolerance;
}

std::vector<std::string> Rules::ignored_regions() const {
  std::vector<std::string> globs;
  for (const ToleranceRule& rule : rules_) {
    if (rule.match.region.empty() || !rule.ignore) continue;
    std::erase(globs, rule.match.region);
    if (*rule.ignore) globs.push_back(rule.match.region);
  }
  return globs;
}

double log_limit(double tolerance, Better better) {
  constexpr double kLargestFall = 0.999;
  return better == Better::Higher ? -std::log1p(-std::min(tolerance, kLargestFall))
                                  : std::log1p(tolerance);
}

}  // namespace kernelgate
