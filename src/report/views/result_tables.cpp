#include "report/views/result_tables.h"

#include <fmt/format.h>

#include <set>

#include "model/kernel_name.h"
#include "report/views/phrases.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// Two such names and the figures fit the width of a comment on GitHub.
constexpr size_t kLongestTestName = 32;
constexpr size_t kLongestFigureName = 32;

/// A workload's name with its parameters, except the batch, which has a column of its own.
std::string test_name(const WorkloadResult& workload) {
  if (workload.name.empty()) return workload.id;
  std::string name = workload.name;
  for (const auto& [key, value] : workload.params) {
    if (key != "batch") name += fmt::format("/{}={}", key, value);
  }
  return name;
}

Text shortened(const std::string& name, const std::string& label) {
  return name == label ? name_text(label) : standing_for(name, name_text(label));
}

/// What a row shows of a workload.
struct Figure {
  Text name;
  MetricResult metric;
};

Figure time_figure(Text name, double base_ns, double new_ns) {
  return {std::move(name),
          {.unit = "ns",
           .better = Better::Lower,
           .base = base_ns,
           .now = new_ns,
           .change = speed_change_of(base_ns, new_ns)}};
}

std::optional<Figure> figure_of(const WorkloadResult& workload) {
  const auto label = [](const std::string& name, const std::vector<std::string>& among) {
    return short_names(among, kLongestFigureName).at(name);
  };
  if (const auto& sweep = workload.sweep;
      sweep && sweep->slower == 0 && workload.passed() && !workload.metrics.empty())
    return Figure{count_of(sweep->rows, "row"),
                  {.unit = workload.metrics[0].unit,
                   .better = workload.metrics[0].better,
                   .change = sweep->change}};
  if (const MetricResult* metric = deciding_metric(workload)) {
    std::vector names{metric_label(metric->name)};
    for (const MetricResult* other : notable_metrics(workload.metrics, kMostLabelled / 10))
      names.push_back(metric_label(other->name));
    return Figure{shortened(names[0], label(names[0], names)), *metric};
  }
  if (workload.count_rose) return std::nullopt;
  const auto kernel = std::ranges::find(workload.kernels, Status::Regressed, &KernelResult::status);
  if (kernel != workload.kernels.end()) {
    const std::string name = kernel_labels(workload).at(kernel->name).plain();
    return time_figure(standing_for(kernel->name, code_text(label(name, {name}))), kernel->base_ns,
                       kernel->new_ns);
  }
  const auto region = std::ranges::find(workload.regions, Status::Regressed, &RegionResult::status);
  if (region == workload.regions.end()) return std::nullopt;
  return time_figure(standing_for(region->name, code_text(label(region->name, {region->name}))),
                     region->base_ns, region->new_ns);
}

std::string titled(const char* title, const std::string& commit) {
  return commit.empty() ? title : fmt::format("{} ({})", title, commit);
}

std::string old_commits(std::span<const WorkloadResult* const> workloads) {
  std::set<std::string> commits;
  for (const WorkloadResult* workload : workloads)
    commits.insert(short_commit(workload->compared_with));
  commits.erase("");
  return commits.size() > 2 ? "several" : join({commits.begin(), commits.end()}, ", ");
}

const char* accuracy_mark(Accuracy accuracy) {
  if (accuracy == Accuracy::Fail) return "🔴 failed";
  if (accuracy == Accuracy::Error) return "❌ error";
  return accuracy == Accuracy::KnownFailure ? "➖ known failure" : "✅";
}

}  // namespace

ResultTables::ResultTables(const Report& report) : report_(report) {
  std::vector<std::string> names;
  for (const WorkloadResult& workload : report.workloads) {
    names.push_back(test_name(workload));
    has_several_targets_ |= workload.target != report.workloads.front().target;
  }
  labels_ = short_names(names, kLongestTestName);
}

Text ResultTables::target(const WorkloadResult& workload) const {
  return name_text(has_several_targets_ ? workload.target : "");
}

std::vector<Text> ResultTables::row(const WorkloadResult& workload, std::vector<Text> rest) const {
  const std::string name = test_name(workload);
  rest.insert(rest.begin(),
              {shortened(workload.id, labels_.at(name)), target(workload),
               name_text(workload.batch.value_or(value_in(workload.params, "batch")))});
  return rest;
}

Document ResultTables::results(std::span<const WorkloadResult* const> workloads) const {
  std::string head = short_commit(report_.origin.commit);
  if (report_.origin.dirty && !head.empty()) head += "+";
  const std::string old = old_commits(workloads);
  Table rates{{"Test", "Target", "Batch", "Metric", titled("New Rate", head),
               titled("Old Rate", old), "Diff", "Status"},
              "llrlrrrl"};
  Table others{{"Test", "Target", "Batch", "Metric", titled("New", head), titled("Old", old),
                "Change", "Status"},
               "llrlrrrl"};
  std::vector<std::optional<Figure>> figures;
  for (const WorkloadResult* workload : workloads) figures.push_back(figure_of(*workload));
  const auto is_rate = [](const std::optional<Figure>& figure) {
    return figure && measure_of(figure->metric.metric()) == Measure::Rate;
  };
  Table& for_no_figure = std::ranges::any_of(figures, is_rate) ? rates : others;
  for (size_t i = 0; i < workloads.size(); ++i) {
    const auto [name, metric] = figures[i].value_or(Figure{});
    const bool in_rates = is_rate(figures[i]);
    Table& table = !figures[i] ? for_no_figure : in_rates ? rates : others;
    table.rows.push_back(row(*workloads[i], {in_rates && metric.name == "rate" ? Text() : name,
                                             quantity_cell(metric.now, metric.unit),
                                             quantity_cell(metric.base, metric.unit),
                                             in_rates ? number_cell(metric.change, format_change)
                                                      : change_cell(metric.change, metric.metric()),
                                             status_phrase(*workloads[i])}));
  }
  Document document;
  append(document,
         {without_empty_columns(std::move(rates)), without_empty_columns(std::move(others))});
  return document;
}

Table ResultTables::accuracy(std::span<const WorkloadResult* const> workloads) const {
  Table table{{"Test", "Target", "Batch", "Status", "Result"}, "llrll"};
  for (const WorkloadResult* workload : workloads)
    table.rows.push_back(
        row(*workload, {accuracy_mark(workload->accuracy), workload->accuracy_message}));
  return without_empty_columns(std::move(table));
}

Table ResultTables::memory(std::span<const WorkloadResult* const> workloads) const {
  Table table{{"Test", "Target", "Batch", "Memory", "New", "Old", "Change"}, "llrlrrr"};
  for (const WorkloadResult* workload : workloads) {
    for (const MetricResult& peak : workload->memory)
      table.rows.push_back(
          row(*workload,
              {peak.name == kGpuMemory ? "GPU" : "host", quantity_cell(peak.now, peak.unit),
               quantity_cell(peak.base, peak.unit), change_cell(peak.change, peak.metric())}));
  }
  return without_empty_columns(std::move(table));
}

Table ResultTables::evidence(std::span<const WorkloadResult* const> workloads, size_t most) const {
  Table table{{"Test", "Target", "Batch", "Metric", "95% interval", "Executions (new / old)",
               "Witness", "Tolerance", "Would catch"},
              "llrllrllr"};
  for (const WorkloadResult* workload : workloads) {
    for (const MetricResult* notable :
         notable_metrics(workload->metrics, workload->sweep ? 1 : most)) {
      const MetricResult& metric = *notable;
      if (!metric.change) continue;
      const size_t old = metric.base_values.size() > 1
                             ? metric.base_values.size()
                             : static_cast<size_t>(workload->base_executions);
      table.rows.push_back(
          row(*workload,
              {name_text(metric_label(metric.name)), interval_phrase(metric),
               fmt::format("{} / {}", metric.new_values.size(), old), name_of(metric.witness),
               rule_phrase(metric),
               metric.detectable ? change_cell(-*metric.detectable, metric.metric()) : Text()}));
    }
  }
  return without_empty_columns(std::move(table));
}

}  // namespace kernelgate
