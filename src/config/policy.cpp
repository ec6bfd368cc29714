#include <fmt/format.h>

#include "config/sections.h"
#include "util/io/files.h"
#include "util/text.h"

namespace kernelgate {
namespace {

ToleranceRule::Match read_match(const Yaml* node) {
  if (node == nullptr) return {};
  node->allow_keys({"workload", "target", "metric", "kernel", "region"});
  const auto glob = [&](const char* key) {
    const Yaml* value = node->find(key);
    if (value != nullptr && value->text().empty()) value->fail("the pattern is empty");
    return value == nullptr ? "" : value->text();
  };
  ToleranceRule::Match match{.workload = glob("workload"),
                             .target = glob("target"),
                             .metric = glob("metric"),
                             .kernel = glob("kernel"),
                             .region = glob("region")};
  const int parts = (match.metric.empty() ? 0 : 1) + (match.kernel.empty() ? 0 : 1) +
                    (match.region.empty() ? 0 : 1);
  if (parts > 1) node->fail("a rule selects only one of metric, kernel and region");
  return match;
}

double read_tolerance(const Yaml& node) {
  if (lowercase(node.text()) == "auto") return kAutomatic;
  if (node.percent() == 0)
    node.fail("no measurement can show that a change is within 0%; allow a little");
  return node.percent();
}

ToleranceRule read_rule(const Yaml& node, const std::string& file) {
  node.allow_keys({"match", "rate", "kernel", "impact", "ignore", "no_more"});
  ToleranceRule rule{
      .match = read_match(node.find("match")),
      .origin = fmt::format("{}:{}", fs::path(file).filename().string(), node.line())};
  const auto setting = [&](const char* key, bool applies, const char* advice) {
    const Yaml* value = node.find(key);
    if (value != nullptr && !applies)
      value->fail(fmt::format("has no effect with this match; {}", advice));
    return value;
  };
  const bool for_kernels = rule.match.metric.empty() && rule.match.region.empty();
  const char* const use_rate = "metrics and regions take 'rate'";
  if (const Yaml* value =
          setting("rate", rule.match.kernel.empty(), "kernels take 'kernel' and 'impact'"))
    rule.rate = read_tolerance(*value);
  if (const Yaml* value = setting("kernel", rule.match.metric.empty(), use_rate))
    rule.kernel = read_tolerance(*value);
  if (const Yaml* value = setting("impact", rule.match.metric.empty(), use_rate))
    rule.impact = value->percent();
  if (const Yaml* value = setting("no_more", for_kernels, use_rate)) {
    rule.no_more.emplace();
    for (const Yaml& item : value->items()) rule.no_more->push_back(item.choice<Growth>());
  }
  const bool selects_part = !for_kernels || !rule.match.kernel.empty();
  if (const Yaml* value =
          setting("ignore", selects_part, "to ignore a whole workload, set its 'gate: false'"))
    rule.ignore = value->boolean();
  if (!rule.rate && !rule.kernel && !rule.impact && !rule.ignore && !rule.no_more) {
    node.fail("the rule sets nothing; give rate, kernel, impact, ignore or no_more");
  }
  return rule;
}

}  // namespace

Policy read_policy(const Yaml& root, const std::string& file) {
  Policy policy;
  for (const Yaml& item : items_of(root.find("tolerances")))
    policy.tolerances.push_back(read_rule(item, file));
  for (const Yaml& item : items_of(root.find("renames"))) {
    item.allow_keys({"from", "to"});
    policy.renames.push_back({item.at("from").text(), item.at("to").text()});
  }
  if (const Yaml* value = root.find("false_alarm_rate")) {
    policy.false_alarm_rate = value->percent();
    if (policy.false_alarm_rate <= 0 || policy.false_alarm_rate > 0.5)
      value->fail("must be above 0% and at most 50%");
  }
  if (const Yaml* budget = root.find("budget")) {
    budget->allow_keys({"rounds", "time", "retries", "gpu_wait", "reds"});
    if (const Yaml* value = budget->find("reds")) policy.budget.reds = value->integer(1);
    if (const Yaml* value = budget->find("rounds")) policy.budget.rounds = value->integer(0);
    if (const Yaml* value = budget->find("time")) policy.budget.time_s = value->seconds();
    if (const Yaml* value = budget->find("retries")) policy.budget.retries = value->integer(0);
    if (const Yaml* value = budget->find("gpu_wait")) policy.budget.gpu_wait_s = value->seconds();
  }
  if (const Yaml* accept = root.find("accept")) {
    accept->allow_keys({"trailer", "label"});
    if (const Yaml* value = accept->find("trailer")) policy.accept.trailer = value->boolean();
    if (const Yaml* value = accept->find("label")) policy.accept.label = value->text();
  }
  return policy;
}

}  // namespace kernelgate
