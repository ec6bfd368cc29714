#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/views/phrases.h"
#include "report/views/views.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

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

List facts(const WorkloadResult& workload, size_t most) {
  List list;
  if (workload.change)
    list.items.emplace_back(fmt::format("Evidence: {}.", evidence_phrase(workload)));
  for (const MetricResult* notable : notable_metrics(workload.metrics, most)) {
    const MetricResult& metric = *notable;
    if (!metric.change) continue;
    std::string fact =
        fmt::format("Speed by {}: {}", metric_label(metric.name), format_change(*metric.change));
    if (metric.interval) fact += fmt::format(", 95% interval {}", interval_phrase(metric));
    if (metric.machine_change)
      fact +=
          fmt::format(", after taking out the machine's {}", format_change(*metric.machine_change));
    if (metric.tolerance) fact += fmt::format("; tolerance {}", rule_phrase(metric));
    list.items.emplace_back(fact + ".");
  }
  if (const auto& parts = workload.breakdown) {
    std::vector<std::string> terms;
    for (const auto& [label, ns] : {std::pair("kernels", parts->kernel_ns),
                                    {"copies", parts->copy_ns},
                                    {"waiting for other ranks", parts->wait_ns},
                                    {"idle gaps", parts->idle_ns},
                                    {"overlap", parts->overlap_ns}}) {
      if (std::abs(ns) >= 1) terms.push_back(fmt::format("{} {}", label, format_signed_ns(ns)));
    }
    list.items.emplace_back(fmt::format("Profiled time {}: {} → {}{}{}.", per_what(workload),
                                        format_ns(parts->base_ns), format_ns(parts->new_ns),
                                        terms.empty() ? "" : "; ", join(terms, ", ")));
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

Waterfall waterfall(const WorkloadResult& workload, const KernelLabels& labels) {
  Waterfall chart;
  double rest = 0;
  for (const KernelResult& kernel : workload.kernels)
    rest += kernel.phase.empty() ? kernel.delta_ns : 0;
  for (const KernelResult* kernel : largest_changes(workload.kernels, kWaterfallKernels)) {
    if (!kernel->phase.empty()) continue;
    chart.steps.push_back({labels.at(kernel->name), kernel->delta_ns});
    rest -= kernel->delta_ns;
  }
  const Breakdown parts = workload.breakdown.value_or(Breakdown{});
  chart.steps.insert(chart.steps.end(), {{"Other kernels", rest},
                                         {"Copies", parts.copy_ns},
                                         {"Waiting for other ranks", parts.wait_ns},
                                         {"Idle gaps", parts.idle_ns},
                                         {"Overlap", parts.overlap_ns}});
  std::erase_if(chart.steps, [](const Waterfall::Step& step) { return std::abs(step.ns) < 1; });
  return chart;
}

std::vector<Text> time_row(Text name, const TimeChange& change) {
  return {std::move(name),
          time_cell(change.base_ns),
          time_cell(change.new_ns),
          delta_cell(change.delta_ns),
          delta_cell(change.more_calls_ns),
          delta_cell(change.slower_calls_ns)};
}

std::string counted(size_t shown, size_t all, const char* noun) {
  return shown == all ? count_of(all, noun)
                      : fmt::format("The {} of {} that changed most", shown, count_of(all, noun));
}

Fold kernel_fold(const WorkloadResult& workload, const KernelLabels& labels, size_t most) {
  const std::vector<std::string> header{"Kernel", "Old",        "New",
                                        "Change", "More calls", "Slower calls"};
  Table kernels{header, "lrrrrrll", {}, true};
  kernels.header.insert(kernels.header.end(), {"Status", "What changed"});
  Table shapes{header, "lrrrrr"};
  shapes.header[0] = "Launch shape (grid / workgroup)";
  for (const KernelResult* kernel : largest_changes(workload.kernels, most)) {
    const Text label = code_text(labels.at(kernel->name)) + phase_suffix(kernel->phase);
    auto& row = kernels.rows.emplace_back(time_row(label, *kernel));
    row.insert(row.end(), {kernel->status == Status::Pass ? "" : name_of(kernel->status),
                           kernel_differences(*kernel, labels)});
    if (kernel->status != Status::Regressed || kernel->shapes.size() < 2) continue;
    shapes.rows.push_back({label, "", "", "", "", ""});
    for (const ShapeResult& shape : at_most(kShapesShown, kernel->shapes))
      shapes.rows.push_back(time_row("↳ " + shape.shape, shape));
  }
  const std::string summary =
      fmt::format("{}, {}", counted(kernels.rows.size(), workload.kernels.size(), "kernel"),
                  per_what(workload));
  Fold fold{summary,
            {without_empty_columns(std::move(kernels))},
            workload.status == Status::Regressed || workload.status == Status::Improved};
  append(fold.content, {without_empty_columns(std::move(shapes))});
  return fold;
}

Fold region_fold(const WorkloadResult& workload, size_t most) {
  Table table{{"Region", "Old", "New", "Change", "Status"}, "lrrrl", {}, true};
  for (const RegionResult* region : largest_changes(workload.regions, most)) {
    table.rows.push_back({code_text(region->name), time_cell(region->base_ns),
                          time_cell(region->new_ns), delta_cell(region->delta_ns),
                          region->status == Status::Pass ? "" : name_of(region->status)});
  }
  return {counted(table.rows.size(), workload.regions.size(), "region") + ", by kernel time",
          {without_empty_columns(std::move(table))},
          workload.status == Status::Regressed};
}

}  // namespace

Document workload_document(const WorkloadResult& workload, size_t most) {
  Document document{Heading{3, workload_mark(workload) + " " + name_text(workload.id)}};
  if (!workload.reason.empty())
    document.emplace_back(
        Paragraph{fmt::format("{}: {}.", name_of(workload.status), workload.reason)});
  append(document, {facts(workload, most)});
  if (!workload.log_tail.empty())
    document.emplace_back(Fold{"End of the log", {CodeBlock{workload.log_tail}}});

  const KernelLabels labels = kernel_labels(workload);
  if (Waterfall chart = waterfall(workload, labels); workload.change && !chart.steps.empty())
    document.emplace_back(std::move(chart));
  for (const MetricResult& metric : workload.metrics) {
    document.emplace_back(Executions{"Executions by " + metric_label(metric.name), metric.unit,
                                     metric.base_values, metric.new_values});
  }
  if (workload.change && !workload.kernels.empty())
    document.emplace_back(kernel_fold(workload, labels, most));
  if (!workload.regions.empty()) document.emplace_back(region_fold(workload, most));
  if (workload.inspection) {
    Document inside = inspection_document(*workload.inspection, std::min<size_t>(most, 40));
    std::get<Heading>(inside.front()).level = 4;
    document.emplace_back(Fold{"A closer look", std::move(inside)});
  }
  append(document, {Fold{"Where to look next", advice_document(workload.advice)}});
  return document;
}

}  // namespace kernelgate
