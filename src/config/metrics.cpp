#include <fmt/format.h>

#include <algorithm>

#include "config/sections.h"
#include "util/parsing/json_document.h"
#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"

namespace kernelgate {
namespace {

/// The metric, and whether its direction is known.
std::pair<Metric, bool> read_metric(const Yaml& node, const std::string& name) {
  if (!node.is_map()) {
    if (node.text() == "wall") return {{name, "s", Better::Lower}, true};
    if (node.text() == "migraphx")
      return {{name, migraphx_rate().unit, Better::Higher, migraphx_rate().regex}, true};
    node.fail(
        fmt::format("expected {{regex: PATTERN}}, {{json: POINTER}}, 'migraphx', or 'wall' for the "
                    "command's own duration, not '{}'",
                    node.text()));
  }
  node.allow_keys({"name", "regex", "json", "unit", "better"});
  Metric metric{name};
  if (const Yaml* pointer = node.find("json")) {
    if (node.find("regex") != nullptr) node.fail("give regex or json, not both");
    metric.pointer = pointer->text();
    if (!is_json_pointer(metric.pointer))
      pointer->fail(
          fmt::format("'{}' is not a JSON pointer, such as /results/0/score", metric.pointer));
  } else {
    metric.regex = pattern_of(node.at("regex"), 1);
  }
  if (const Yaml* value = node.find("name")) metric.name = value->text();
  if (const Yaml* value = node.find("unit")) metric.unit = value->text();
  const Yaml* given = node.find("better");
  auto better = given == nullptr ? direction_of(metric.unit) : given->choice<Better>();
  if (!better) better = direction_in_pattern(metric.regex);
  metric.better = better.value_or(Better::Higher);
  return {metric, better.has_value()};
}

ValueColumn read_value_column(const std::string& name, const Yaml& node) {
  ValueColumn column{name};
  if (node.is_null()) return column;
  node.allow_keys({"unit", "better"});
  if (const Yaml* value = node.find("unit")) column.unit = value->text();
  if (const Yaml* value = node.find("better")) column.better = value->choice<Better>();
  return column;
}

void read_results_key(Workload& workload, const Yaml& node, const Scope& scope) {
  if (!node.is_map()) {
    workload.results = scope.text(node);
    return;
  }
  node.allow_keys({"file", "keys", "values", "better", "regex"});
  const Yaml* file = node.find("file");
  workload.results = file == nullptr ? std::string(kWholeOutput) : scope.text(*file);
  RowFormat& format = workload.row_format;
  if (const Yaml* value = node.find("keys")) format.keys = value->texts();
  if (const Yaml* value = node.find("better")) format.better = value->choice<Better>();
  if (const Yaml* values = node.find("values"); values != nullptr && values->is_map()) {
    for (const Yaml& entry : values->entries())
      format.values.push_back(read_value_column(entry.key(), entry));
  } else if (values != nullptr) {
    for (const std::string& name : values->texts()) format.values.push_back({name});
  }
  const Yaml* regex = node.find("regex");
  if (regex == nullptr) return;
  format.regex = pattern_of(*regex, 1);
  if (format.values.empty())
    regex->fail(
        "needs 'values': the names of the groups, such as (?P<time>...), that hold measurements");
  std::vector<std::string> groups;
  for (const auto& [number, name] : Regex(format.regex).group_names()) groups.push_back(name);
  std::vector<std::string> used = format.keys;
  for (const ValueColumn& value : format.values) used.push_back(value.name);
  for (const std::string& name : used) {
    if (std::ranges::count(groups, name) == 0) regex->fail_unknown("group", name, groups);
  }
}

Requirement read_requirement(const Yaml& node, const Scope& scope) {
  static const Regex kCondition(R"(\A\s*(\S.*?)\s*(==|!=|<=|>=|<|>)\s*(\S.*?)\s*\z)");
  if (node.is_map()) node.fail("expected conditions, such as [completed == 100]");
  const auto parts = kCondition.captures(scope.expanded(node));
  if (parts.empty())
    node.fail(fmt::format("'{}' is not a condition such as 'completed == 100'", node.text()));
  return {parts[0], *enum_named<Relation>(parts[1]), parts[2]};
}

std::vector<std::string> add_declared(Workload& workload, const WorkloadKeys& keys) {
  const Yaml* rate = keys.find("rate");
  const Yaml* metrics = keys.find("metrics");
  std::vector<std::string> names;
  const auto add = [&](const Yaml& node, const std::string& name) {
    const auto [metric, directed] = read_metric(node, name);
    if (metric.name == kKernelTime || std::ranges::count(names, metric.name) > 0)
      node.fail(fmt::format("the metric name '{}' is taken", metric.name));
    if (!metric.pointer.empty() && (workload.results.empty() || workload.results == kWholeOutput ||
                                    !workload.row_format.empty()))
      node.fail("a JSON pointer needs 'results': the file that the command writes, or stdout");
    const bool judged = directed || &node == rate;
    // A metric that only says how much was done is no measure of speed.
    if (!judged && workload.per != metric.name &&
        std::ranges::count(workload.requirements, metric.name, &Requirement::left) == 0 &&
        std::ranges::count(workload.requirements, metric.name, &Requirement::right) == 0)
      node.fail("the unit does not show the direction; add 'better: higher' or 'better: lower'");
    (judged ? workload.metrics : workload.counts).push_back(metric);
    names.push_back(metric.name);
  };
  if (rate != nullptr && !rate->is_null()) add(*rate, "rate");
  if (metrics != nullptr && metrics->is_list()) {
    for (const Yaml& item : metrics->items()) add(item, item.at("name").text());
  } else {
    for (const Yaml& entry : entries_of(metrics)) add(entry, entry.key());
  }
  return names;
}

}  // namespace

void read_metric_keys(Workload& workload, const WorkloadKeys& keys, const Scope& scope) {
  if (const Yaml* value = keys.find("results")) read_results_key(workload, *value, scope);
  if (const Yaml* value = keys.find("per")) workload.per = value->text();
  const Yaml* require = keys.find("require");
  const auto conditions =
      require == nullptr || require->is_list() ? items_of(require) : std::span(require, 1);
  for (const Yaml& condition : conditions)
    workload.requirements.push_back(read_requirement(condition, scope));

  const auto names = add_declared(workload, keys);
  const auto expect_metric = [&](const Yaml& node, const std::string& name) {
    if (std::ranges::count(names, name) == 0) node.fail_unknown("metric", name, names);
  };
  if (const Yaml* value = keys.find("per")) expect_metric(*value, workload.per);
  for (size_t i = 0; i < conditions.size(); ++i) {
    const Requirement& requirement = workload.requirements[i];
    expect_metric(conditions[i], requirement.left);
    if (!parse_number(requirement.right)) expect_metric(conditions[i], requirement.right);
  }
}

}  // namespace kernelgate
