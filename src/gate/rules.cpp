#include "gate/rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/kernel_name.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr double kDefaultRate = 0.03;
constexpr double kDefaultKernel = 0.05;
constexpr double kDefaultImpact = 0.01;
/// The gaps between kernels vary much more under a profiler than the kernels do.
constexpr double kLeastForIterations = 0.1;
/// A few requests decide a 99th percentile.
constexpr double kLeastForTails = 0.15;

bool selects(const std::string& glob, const std::string& name) {
  return glob.empty() || glob_matches(glob, name);
}

bool selects(const std::string& glob, const Identity& workload) {
  return selects(glob, workload.id) || selects(glob, workload.name);
}

std::string letters_of(std::string_view name) {
  const auto parts = words(name);
  return lowercase(join({parts.begin(), parts.end()}, ""));
}

/// Takes over what the rule sets; `slowdown` is whichever of its fields applies.
void apply(Tolerance& tolerance, const ToleranceRule& rule, std::optional<double> slowdown) {
  if (slowdown) tolerance.rule = rule.origin;
  if (slowdown) tolerance.automatic = *slowdown == kAutomatic;
  if (slowdown && !tolerance.automatic) tolerance.slowdown = *slowdown;
  tolerance.ignore = rule.ignore.value_or(tolerance.ignore);
}

}  // namespace

Rules::Rules(const Policy& policy, const Identity& workload, const std::string& target)
    : renames_{policy.renames},
      skips_iterations_(workload.definition.contains("skip_iterations")),
      has_results_(std::ranges::none_of(workload.definition, [](const auto& entry) {
        return entry.first.starts_with("metric.P99");
      })) {
  for (const ToleranceRule& rule : policy.tolerances) {
    if (selects(rule.match.workload, workload) && selects(rule.match.target, target))
      rules_.push_back(rule);
  }
  for (const Acceptance& each : policy.acceptances) {
    if (each.covers(workload.id, workload.name) &&
        (!acceptance_ || each.commit == acceptance_->commit))
      acceptance_ = each;
  }
}

double Tolerance::limit(Better better) const {
  return std::max(log_limit(slowdown, better), log_limit(accepted, Better::Higher));
}

Tolerance Rules::usual(double slowdown, double impact) const {
  return {.slowdown = slowdown, .impact = impact, .accepted = acceptance_ ? acceptance_->most : 0};
}

Tolerance Rules::for_metric(const std::string& name) const {
  Tolerance tolerance = usual(kDefaultRate);
  for (const ToleranceRule& rule : rules_) {
    if (rule.match.kernel.empty() && rule.match.region.empty() && selects(rule.match.metric, name))
      apply(tolerance, rule, rule.rate);
  }
  const auto is_tail = [&](std::string_view tail) { return name.starts_with(tail); };
  const auto names_it = [&](const ToleranceRule& rule) {
    return rule.rate && !rule.match.metric.empty() && selects(rule.match.metric, name);
  };
  if (std::ranges::any_of(kTailLatencies, is_tail) && has_results_ &&
      std::ranges::none_of(rules_, names_it))
    tolerance.slowdown = std::max(tolerance.slowdown, kLeastForTails);
  return tolerance;
}

Tolerance Rules::for_request(std::string_view name) const {
  Tolerance tolerance = usual(kDefaultRate);
  tolerance.ignore = true;
  for (const ToleranceRule& rule : rules_) {
    if (rule.match.metric != name) continue;
    tolerance.ignore = false;
    apply(tolerance, rule, rule.rate);
  }
  return tolerance;
}

Tolerance Rules::for_iteration_time() const {
  Tolerance tolerance = for_metric(std::string(kKernelTime));
  tolerance.slowdown = std::max(tolerance.slowdown, kLeastForIterations);
  for (const ToleranceRule& rule : rules_) {
    if (rule.match.metric == kIterationTime) apply(tolerance, rule, rule.rate);
  }
  return tolerance;
}

Tolerance Rules::for_kernel(const std::string& name) const {
  Tolerance tolerance = usual(kDefaultKernel, kDefaultImpact);
  for (const ToleranceRule& rule : rules_) {
    if (!rule.match.metric.empty() || !rule.match.region.empty() ||
        (!rule.match.kernel.empty() && !kernel_matches(rule.match.kernel, name)))
      continue;
    apply(tolerance, rule, rule.kernel);
    if (rule.impact || rule.no_more) tolerance.rule = rule.origin;
    tolerance.impact = rule.impact.value_or(tolerance.impact);
    tolerance.no_more = rule.no_more.value_or(tolerance.no_more);
    if (rule.no_more) tolerance.has_no_limits = rule.no_more->empty();
  }
  return tolerance;
}

std::optional<Tolerance> Rules::for_region(const std::string& name) const {
  std::optional<Tolerance> tolerance;
  for (const ToleranceRule& rule : rules_) {
    if (rule.match.region.empty() || !selects(rule.match.region, name)) continue;
    if (!tolerance) tolerance = usual(for_metric(std::string(kKernelTime)).slowdown);
    apply(*tolerance, rule, rule.rate ? rule.rate : rule.kernel);
    tolerance->impact = rule.impact.value_or(tolerance->impact);
  }
  return tolerance;
}

Rules Rules::with_same_code(StringMap old_names) const {
  Rules rules = *this;
  rules.renames_.same_code = std::move(old_names);
  return rules;
}

bool Rules::ignores_some_kernel() const {
  return std::ranges::any_of(rules_, [](const ToleranceRule& rule) {
    return !rule.match.kernel.empty() && rule.ignore.value_or(false);
  });
}

SummaryOptions Rules::with_regions(SummaryOptions options) const {
  auto& ignored = options.ignored_regions = {};
  auto& gated = options.gated_regions = {};
  for (const ToleranceRule& rule : rules_) {
    const std::string& glob = rule.match.region;
    if (glob.empty()) continue;
    const bool was_ignored = std::erase(ignored, glob) > 0;
    std::erase(gated, glob);
    (rule.ignore.value_or(was_ignored) ? ignored : gated).push_back(glob);
  }
  return options;
}

std::vector<std::string> idle_rules(const Suite& suite) {
  std::vector<std::string> ids;
  std::vector<std::string> targets;
  for (const Workload& workload : suite.workloads) ids.push_back(workload.id);
  for (const Target& target : suite.targets) targets.push_back(target.name);
  std::vector<std::string> notes;
  for (const ToleranceRule& rule : suite.policy.tolerances) {
    const auto note = [&](const char* what, const std::string& glob, const auto& names) {
      notes.push_back(fmt::format("{}: `{}` matches no {}, so this rule does nothing; {}",
                                  rule.origin, glob, what, spelling_hint(glob, names)));
    };
    if (std::ranges::none_of(suite.workloads, [&](const Workload& workload) {
          return selects(rule.match.workload, workload);
        }))
      note("workload", rule.match.workload, ids);
    for (const std::string_view name : {kGeomean, kHostMemory, kGpuMemory}) {
      if (rule.match.metric != name && letters_of(rule.match.metric) == letters_of(name))
        note("figure of kernelgate's own", rule.match.metric, std::vector{std::string(name)});
    }
    if (!targets.empty() && std::ranges::none_of(targets, [&](const std::string& target) {
          return selects(rule.match.target, target);
        }))
      note("target", rule.match.target, targets);
  }
  return notes;
}

double log_limit(double tolerance, Better better) {
  constexpr double kLargestFall = 0.999;
  return better == Better::Higher ? -std::log1p(-std::min(tolerance, kLargestFall))
                                  : std::log1p(tolerance);
}

double slowdown_of(double limit, Better better) {
  return better == Better::Higher ? -std::expm1(-limit) : std::expm1(limit);
}

}  // namespace kernelgate
