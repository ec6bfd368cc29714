#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/kernel_name.h"
#include "model/row_keys.h"
#include "report/views/phrases.h"
#include "report/views/views.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr size_t kRowsShown = 10;
constexpr size_t kWaterfallKernels = 12;
constexpr size_t kShapesShown = 3;

Text delta_cell(double ns) {
  return number_cell(
      ns, [](double value) { return std::abs(value) < 0.5 ? "" : format_signed_ns(value); });
}

std::string per_what(const WorkloadResult& workload) {
  if (workload.window && workload.window->kind == Window::Kind::PerUnit)
    return "per unit of " + workload.window->name;
  return workload.window == Window{} ? "over the whole trace" : "per iteration";
}

std::string evidence_phrase(const WorkloadResult& workload) {
  const auto now = count_of(static_cast<size_t>(workload.new_executions), "execution");
  if (workload.witness == Witness::Base)
    return fmt::format("{} against {} of the base build, in the same job", now,
                       workload.base_executions);
  return fmt::format("{} against {} taken earlier{}", now, workload.base_executions,
                     workload.witness == Witness::Control ? ", with the control as a witness" : "");
}

/// The change in wall time that is not the change of the kernels' total.
std::vector<std::pair<std::string, double>> other_parts(const WorkloadResult& workload) {
  if (!workload.breakdown) return {};
  const Breakdown& parts = *workload.breakdown;
  const double uncounted_ns =
      parts.kernel_ns - workload.kernel_time().value_or(TimeChange{}).delta_ns;
  return {{"copies", parts.copy_ns},
          {"waiting for other ranks", parts.wait_ns},
          {"idle gaps", parts.idle_ns},
          {std::abs(uncounted_ns) < 1 ? "overlap" : "the rest", parts.overlap_ns + uncounted_ns}};
}

Text marked(Status status, bool accepted, const Text& name) {
  if (accepted) return "☑️ " + name;
  return status == Status::Pass ? name : status_mark(status) + " " + name;
}

Document metric_table(const WorkloadResult& workload, size_t most) {
  Table table{{"Metric", "Old", "New", "Change", "95% interval", "Tolerance"}, "lrrrll"};
  // A sweep's worst rows come first, and a few stand for the others.
  auto shown = notable_metrics(workload.metrics, most);
  if (workload.sweep) {
    std::ranges::stable_sort(shown, {}, [](const MetricResult* row) {
      return row->change.value_or(row->status == Status::New ? INFINITY : -1);
    });
    shown.resize(std::min(shown.size(), most));
  }
  std::vector<std::string> names;
  for (const MetricResult* metric : shown) names.push_back(metric_label(metric->name));
  const auto labels = short_names(names);
  for (const MetricResult* metric : shown) {
    const std::string name = metric_label(metric->name);
    const Text label =
        labels.at(name) == name ? name_text(name) : standing_for(name, name_text(labels.at(name)));
    table.rows.push_back(
        {marked(metric->status, metric->accepted, label), quantity_cell(metric->base, metric->unit),
         quantity_cell(metric->now, metric->unit), change_cell(metric->change, metric->metric()),
         interval_phrase(*metric), rule_phrase(*metric)});
  }
  Document document;
  append(document, {without_empty_columns(std::move(table))});
  if (shown.size() < workload.metrics.size())
    document.emplace_back(Paragraph{fmt::format(
        "The HTML report has {}.", count_of(workload.metrics.size() - shown.size(), "more row"))});
  return document;
}

List facts(const WorkloadResult& workload) {
  List list;
  if (workload.change)
    list.items.emplace_back(fmt::format("Evidence: {}.", evidence_phrase(workload)));
  if (const MetricResult* metric = deciding_metric(workload);
      metric != nullptr && metric->machine_change)
    list.items.emplace_back(
        fmt::format("The machine itself was {}, which is taken out of the change.",
                    change_phrase(*metric->machine_change, metric->metric())));
  if (const auto& parts = workload.breakdown) {
    auto sizes = other_parts(workload);
    sizes.emplace(sizes.begin(), "kernels", workload.kernel_time().value_or(TimeChange{}).delta_ns);
    std::vector<std::string> terms;
    for (const auto& [label, ns] : sizes) {
      if (std::abs(ns) >= 1) terms.push_back(fmt::format("{} {}", label, format_signed_ns(ns)));
    }
    list.items.emplace_back(fmt::format("Profiled time {}: {} → {}{}{}.", per_what(workload),
                                        format_ns(parts->base_ns), format_ns(parts->new_ns),
                                        terms.empty() ? "" : "; ", join(terms, ", ")));
  }
  for (const MetricResult& peak : workload.memory) {
    if (peak.status != Status::Ignored) continue;
    list.items.emplace_back(
        fmt::format("Peak {} memory: {}{}.", peak.name == kGpuMemory ? "GPU" : "host",
                    peak.base ? format_quantity(*peak.base, peak.unit) + " → " : "",
                    format_quantity(peak.now.value_or(0), peak.unit)));
  }
  if (workload.phases.size() > 1) {
    std::vector<std::string> terms;
    for (const PhaseResult& phase : workload.phases)
      terms.push_back(
          fmt::format("{} {} → {}", phase.name, format_ns(phase.base_ns), format_ns(phase.new_ns)));
    list.items.emplace_back(
        fmt::format("Kernel time by phase, for the base's amount of work: {}.", join(terms, "; ")));
  }
  for (const auto& note : workload.notes) list.items.emplace_back(note);
  return list;
}

bool is_in_total(const KernelResult& kernel) {
  return kernel.phase.empty() && kernel.status != Status::Ignored;
}

Waterfall waterfall(const WorkloadResult& workload, const TimeChange& total,
                    const KernelLabels& labels) {
  Waterfall chart;
  double rest = total.delta_ns;
  for (const KernelResult* kernel : largest_changes(workload.kernels, kWaterfallKernels)) {
    if (!is_in_total(*kernel)) continue;
    chart.steps.push_back({labels.at(kernel->name), kernel->delta_ns});
    rest -= kernel->delta_ns;
  }
  chart.steps.push_back({"other kernels", rest});
  for (const auto& [label, ns] : other_parts(workload)) chart.steps.push_back({label, ns});
  std::erase_if(chart.steps, [](const Waterfall::Step& step) { return std::abs(step.ns) < 1; });
  return chart;
}

/// The rows' changes by each key. Many numbers are put into a few ranges.
Document sweep_charts(const WorkloadResult& workload) {
  constexpr size_t kMostKeys = 6;
  constexpr size_t kMostGroups = 20;
  Document charts;
  const auto rows = compared_rows(workload);
  for (const auto& [key, values, is_numeric] : swept_keys(rows)) {
    if (charts.size() == kMostKeys || (!is_numeric && values.size() > 2 * kMostGroups)) continue;
    DotPlot chart{"Change in speed by " + key, "%"};
    const MetricResult& first = *rows.front();
    const auto same_limit = [&](const MetricResult* row) {
      return row->tolerance == first.tolerance && row->better == first.better;
    };
    if (first.tolerance && std::ranges::all_of(rows, same_limit))
      chart.limit = 100 * (first.better == Better::Higher
                               ? -*first.tolerance
                               : change_of_figure(*first.tolerance, Better::Lower));
    const size_t step = is_numeric ? (values.size() + kMostGroups - 1) / kMostGroups : 1;
    for (size_t i = 0; i < values.size(); i += step) {
      const auto some = std::span(values).subspan(i, std::min(step, values.size() - i));
      auto& group = chart.groups.emplace_back(
          DotPlot::Group{some.front().value + (some.size() > 1 ? " to " + some.back().value : "")});
      for (const KeyValue& value : some) {
        for (const MetricResult* row : value.rows)
          group.values.push_back(100 * row->change.value_or(0));
      }
    }
    charts.emplace_back(std::move(chart));
  }
  return charts;
}

DotPlot executions_chart(const MetricResult& metric) {
  DotPlot chart{"Executions by " + metric_label(metric.name),
                metric.unit,
                {{"Old", metric.base_values, true}, {"New", metric.new_values}}};
  if (metric.base && metric.tolerance)
    chart.limit = *metric.base *
                  (metric.better == Better::Higher ? 1 - *metric.tolerance : 1 + *metric.tolerance);
  return chart;
}

std::string counted(size_t shown, size_t all, const char* noun) {
  return shown == all ? count_of(all, noun)
                      : fmt::format("The {} of {} that changed most", shown, count_of(all, noun));
}

bool has_moved(const WorkloadResult& workload) {
  return workload.status == Status::Regressed || workload.status == Status::Improved ||
         workload.flags.contains(Flag::Accepted);
}

/// A table of kernels whose shares are of one change in time, unless that is zero.
class KernelTable {
 public:
  KernelTable(const KernelLabels& labels, double delta_ns, Medium medium)
      : labels_(labels), delta_ns_(delta_ns), is_on_page_(medium == Medium::Page) {}

  void add_kernel(const KernelResult& kernel) {
    const bool is_loud = kernel.status != Status::New && kernel.status != Status::Removed;
    add_row(marked(is_loud ? kernel.status : Status::Pass, kernel.accepted,
                   labels_.at(kernel.name) + phase_suffix(kernel.phase)),
            kernel, share_cell(kernel), kernel_differences(kernel, labels_));
    if (!kernel.is_blamed() || kernel.shapes.size() < 2) return;
    for (const ShapeResult& shape :
         at_most(is_on_page_ ? kEverything : kShapesShown, kernel.shapes))
      add_row("↳ " + shape.shape, shape, {}, {});
  }

  void add_sum(const Text& name, double base_ns, double new_ns) {
    const TimeChange sum{.base_ns = base_ns, .new_ns = new_ns, .delta_ns = new_ns - base_ns};
    add_row(name, sum, share_cell(sum), {});
    ++table_.totals;
  }

  [[nodiscard]] Table finished() && { return without_empty_columns(std::move(table_)); }

 private:
  [[nodiscard]] Text share_cell(const TimeChange& change) const {
    if (delta_ns_ == 0) return {};
    return number_cell(change.delta_ns / delta_ns_, [](double share) {
      const auto percent = std::lround(100 * share);
      return percent == 0 ? "" : fmt::format("{}%", percent);
    });
  }

  void add_row(Text name, const TimeChange& change, Text share, Text differences) {
    const bool is_split = is_on_page_ && change.more_calls_ns != 0;
    table_.rows.push_back({std::move(name), time_cell(change.base_ns), time_cell(change.new_ns),
                           delta_cell(change.delta_ns), std::move(share),
                           is_split ? delta_cell(change.more_calls_ns) : Text(),
                           std::move(differences)});
  }

  const KernelLabels& labels_;
  double delta_ns_;
  bool is_on_page_;
  Table table_{
      {"Kernel", "Old", "New", "Change", "Share of change", "By number of calls", "What changed"},
      "lrrrrrl"};
};

Fold kernel_fold(const WorkloadResult& workload, const TimeChange& total,
                 const KernelLabels& labels, Medium medium, size_t most) {
  // Shares of a change that is mere noise would be wild.
  constexpr double kLeastChange = 0.01;
  const bool has_shares = std::abs(total.delta_ns) >= kLeastChange * total.base_ns;
  KernelTable table(labels, has_shares ? std::abs(total.delta_ns) : 0, medium);
  KernelTable apart(labels, 0, medium);
  const auto shown = largest_changes(workload.kernels, most);
  for (const KernelResult* kernel : shown)
    (is_in_total(*kernel) ? table : apart).add_kernel(*kernel);

  TimeChange hidden;
  TimeChange rest = total;
  size_t count = 0;
  for (const KernelResult& kernel : workload.kernels) {
    if (!is_in_total(kernel)) continue;
    rest.base_ns -= kernel.base_ns;
    rest.new_ns -= kernel.new_ns;
    if (std::ranges::binary_search(shown, &kernel)) continue;
    hidden.base_ns += kernel.base_ns;
    hidden.new_ns += kernel.new_ns;
    ++count;
  }
  if (count > 0) table.add_sum(count_of(count, "other kernel"), hidden.base_ns, hidden.new_ns);
  if (std::abs(rest.base_ns) + std::abs(rest.new_ns) >= 1)
    table.add_sum("Waiting for the slowest GPU", rest.base_ns, rest.new_ns);
  table.add_sum("Total", total.base_ns, total.new_ns);

  Fold fold{fmt::format("{}, {}", counted(shown.size(), workload.kernels.size(), "kernel"),
                        per_what(workload)),
            {std::move(table).finished()},
            has_moved(workload)};
  if (Table others = std::move(apart).finished(); !others.rows.empty())
    append(fold.content,
           {Paragraph{"These are ignored or run in another phase, and are not in the total:"},
            std::move(others)});
  return fold;
}

Fold region_fold(const WorkloadResult& workload, size_t most) {
  Table table{{"Region", "Old", "New", "Change"}, "lrrr"};
  const auto shown = largest_changes(workload.regions, most);
  std::vector<std::string> names;
  for (const RegionResult* region : shown) names.push_back(region->name);
  const auto labels = short_names(names);
  for (const RegionResult* region : shown) {
    table.rows.push_back({marked(region->status, false,
                                 standing_for(region->name, code_text(labels.at(region->name)))),
                          time_cell(region->base_ns), time_cell(region->new_ns),
                          delta_cell(region->delta_ns)});
  }
  return {counted(table.rows.size(), workload.regions.size(), "region") + ", by kernel time",
          {without_empty_columns(std::move(table))},
          workload.status == Status::Regressed};
}

}  // namespace

Document workload_document(const WorkloadResult& workload, Medium medium) {
  const size_t most = medium == Medium::Page ? kEverything : kRowsShown;
  Document document{Heading{3, workload_mark(workload) + " " + name_text(workload.id)}};
  if (!workload.reason.empty())
    document.emplace_back(
        Paragraph{name_of(workload.status) + ": " + with_full_stop(workload.reason)});
  if (workload.sweep && medium == Medium::Page) append(document, sweep_charts(workload));
  append(document, metric_table(workload, most));
  append(document, {facts(workload)});
  if (!workload.log_tail.empty())
    document.emplace_back(Fold{"End of the log", {CodeBlock{workload.log_tail}}});

  const auto plotted = notable_metrics(workload.metrics, kRowsShown);
  for (const MetricResult* metric : at_most(workload.sweep ? kShapesShown : kEverything, plotted))
    document.emplace_back(executions_chart(*metric));
  if (const auto total = workload.kernel_time()) {
    const KernelLabels labels = kernel_labels(workload);
    if (Waterfall chart = waterfall(workload, *total, labels); !chart.steps.empty())
      document.emplace_back(std::move(chart));
    document.emplace_back(kernel_fold(workload, *total, labels, medium, most));
  }
  if (!workload.regions.empty()) document.emplace_back(region_fold(workload, most));
  if (workload.inspection) {
    Document inside = inspection_document(*workload.inspection, most);
    std::get<Heading>(inside.front()).level = 4;
    document.emplace_back(Fold{"A closer look", std::move(inside)});
  }
  append(document, {Fold{"Where to look next", advice_document(workload.advice)}});
  return document;
}

}  // namespace kernelgate
