#include <fmt/format.h>

#include <algorithm>

#include "model/kernel_name.h"
#include "report/views/phrases.h"
#include "report/views/views.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr size_t kShapesPerKernel = 3;

Text share_cell(int64_t part, int64_t whole) {
  return whole > 0
             ? number_cell(static_cast<double>(part) / static_cast<double>(whole), format_percent)
             : Text();
}

std::string shape_label(const Launch& launch) {
  return format_extent(launch.grid) + " / " + format_extent(launch.workgroup);
}

List overview(const Summary& summary) {
  std::map<Device, int> models;
  for (const DeviceSummary& device : summary.devices) ++models[device.device];
  List list;
  for (const auto& [device, count] : models) {
    if (device != Device{})
      list.items.push_back((count > 1 ? fmt::format("{} devices: ", count) : "Device: ") +
                           name_text(trim(device.arch + " " + device.name)));
  }
  if (summary.iterations)
    list.items.emplace_back(
        fmt::format("Window: {}, {}", summary.window.text(),
                    count_of(static_cast<size_t>(*summary.iterations), "iteration")));
  std::string times = "Time: kernels " + format_ns(static_cast<double>(summary.kernel_ns));
  for (const auto& [label, ns] : {std::pair("copies", summary.copy_ns),
                                  {"busy", summary.busy_ns},
                                  {"wall", summary.wall_ns}}) {
    if (ns > 0)
      times += fmt::format(", {} {}", label, format_ns(static_cast<double>(ns.value_or(0))));
  }
  list.items.emplace_back(times);
  for (const Flaw& flaw : summary.flaws) {
    list.items.emplace_back(fmt::format("⚠️ Warning ({}): {}. {}", name_of(flaw.kind), flaw.text,
                                        flaw.left_out ? "A comparison leaves that part out."
                                                      : "These kernel times cannot be compared."));
  }
  for (const auto& note : summary.notes) {
    if (std::ranges::count(summary.flaws, note, &Flaw::text) == 0)
      list.items.emplace_back("Note: " + note);
  }
  return list;
}

std::vector<Text> timing_row(Text name, const Timing& timing) {
  return {std::move(name),
          number_cell(timing.calls, format_count),
          time_cell(timing.total_ns),
          number_cell(timing.share, format_percent),
          time_cell(timing.mean_ns),
          time_cell(timing.median_ns),
          time_cell(timing.min_ns),
          time_cell(timing.max_ns),
          time_cell(timing.stddev_ns)};
}

/// On these GPUs the profiler's split into VGPRs and AGPRs is unreliable, so the sum is shown.
Resources shown_resources(Resources resources, const Summary& summary) {
  const auto has_one_file = [](const DeviceSummary& each) {
    return each.device.arch == "gfx90a" || each.device.arch.starts_with("gfx94");
  };
  if (std::ranges::none_of(summary.devices, has_one_file)) return resources;
  resources.vgprs = resources.vector_registers();
  resources.accum_vgprs.reset();
  return resources;
}

std::vector<Text> launch_row(Text name, Text shape, const Timing& timing,
                             const Resources& resources) {
  return {
      std::move(name),
      std::move(shape),
      number_cell(timing.calls_per_s, format_si),
      number_cell(timing.work_items_per_s, format_si),
      number_cell(resources.vgprs, format_count),
      number_cell(resources.accum_vgprs > 0U ? resources.accum_vgprs : std::nullopt, format_count),
      number_cell(resources.sgprs, format_count),
      number_cell(resources.lds_bytes, format_count),
      number_cell(resources.scratch_bytes, format_count)};
}

Document kernel_tables(const Summary& summary, size_t most) {
  std::vector<std::string> all;
  for (const KernelSummary& kernel : summary.kernels) all.push_back(kernel.name);
  const auto labels = short_kernel_names(all);
  Table times{{"Kernel", "Calls", "Total", "Share", "Mean", "Median", "Min", "Max", "Deviation"},
              "lrrrrrrrr"};
  Table launches{{"Kernel", "Grid / workgroup", "Calls/s", "Work-items/s", "VGPRs", "AGPRs",
                  "SGPRs", "LDS B", "Scratch B", "TFLOP/s", "GB/s"},
                 "llrrrrrrrrr"};
  const size_t most_shapes = most == kEverything ? most : kShapesPerKernel;
  for (const KernelSummary& kernel : at_most(most, summary.kernels)) {
    const Text label = standing_for(kernel.name, code_text(labels.at(kernel.name)));
    const auto& shapes = kernel.shapes;
    std::string shape = shapes.size() > 1 ? count_of(shapes.size(), "shape") : "";
    if (shapes.size() == 1 && shapes[0].launch.grid[0] > 0) shape = shape_label(shapes[0].launch);
    times.rows.push_back(timing_row(label, kernel.timing));
    auto& row = launches.rows.emplace_back(
        launch_row(label, shape, kernel.timing, shown_resources(kernel.resources, summary)));
    row.insert(row.end(), {number_cell(kernel.tflops, format_value),
                           number_cell(kernel.gb_per_s, format_value)});
    for (const auto& [launch, timing] : at_most(shapes.size() > 1 ? most_shapes : 0, shapes)) {
      times.rows.push_back(timing_row("↳ " + shape_label(launch), timing));
      launches.rows
          .emplace_back(launch_row("↳", shape_label(launch), timing,
                                   shown_resources(launch.resources, summary)))
          .resize(launches.header.size());
    }
  }
  Document document{without_empty_columns(std::move(times))};
  if (summary.kernels.size() > most)
    document.emplace_back(Paragraph{count_of(summary.kernels.size() - most, "smaller kernel") +
                                    " left out; `--top 0` shows all, with every shape."});
  document.emplace_back(Fold{"Launches, with rates per second of the kernel's own time",
                             {without_empty_columns(std::move(launches))}});
  return document;
}

Document device_table(const Summary& summary) {
  if (!summary.balance) return {};
  const Balance& balance = *summary.balance;
  Table table{{"Rank", "Kernels", "Work", "Waiting", "Others wait for it"}, "rrrrr"};
  const auto if_waiting = [&](int64_t ns) { return balance.wait_ns > 0 ? time_cell(ns) : Text(); };
  for (const DeviceSummary& device : summary.devices) {
    table.rows.push_back({std::to_string(device.rank), time_cell(device.kernel_ns.value_or(0)),
                          if_waiting(device.kernel_ns.value_or(0) - device.wait_ns),
                          if_waiting(device.wait_ns), if_waiting(device.awaited_ns)});
  }
  Document document{Heading{3, fmt::format("{} with an imbalance of {}",
                                           count_of(summary.devices.size(), "device"),
                                           format_percent(balance.imbalance))},
                    without_empty_columns(std::move(table))};
  if (balance.awaited_rank) {
    document.emplace_back(Paragraph{fmt::format(
        "Of the kernel time, {} is work and {} is waiting in collectives, most of it for rank {}.",
        format_ns(static_cast<double>(balance.work_ns)),
        format_ns(static_cast<double>(balance.wait_ns)), *balance.awaited_rank)});
  }
  return document;
}

Document result_table(const Summary& summary, size_t most) {
  if (summary.rows.empty()) return {};
  Table table{{"Result", "Lowest", "Highest", "Repetitions", "Better", ""}, "lrrrll"};
  for (const auto& [metric, values, loss] : at_most(most, summary.rows)) {
    const auto [low, high] =
        values.empty() ? std::ranges::minmax_result<double>{} : std::ranges::minmax(values);
    table.rows.push_back(
        {name_text(metric.name),
         quantity_cell(loss ? std::nullopt : std::optional(low), metric.unit),
         quantity_cell(low == high ? std::nullopt : std::optional(high), metric.unit),
         std::to_string(values.size()), name_of(metric.better),
         name_text(loss.value_or(Loss{}).reason)});
  }
  if (std::ranges::all_of(summary.rows, [](const ResultRow& row) { return row.values.size() < 2; }))
    table.header[1] = "Value";
  Document document{
      Heading{summary.kernels.empty() ? 2 : 3, count_of(summary.rows.size(), "result")},
      without_empty_columns(std::move(table))};
  if (summary.rows.size() > most) document.emplace_back(Paragraph{"`--top 0` shows all."});
  return document;
}

Document region_table(const Summary& summary, size_t most) {
  if (summary.regions.empty()) return {};
  Table table{{"Region", "Ranges", "Wall", "Exclusive", "Kernels", "Copies", "Kernels / exclusive",
               "Copies / exclusive"},
              "lrrrrrrr"};
  std::vector<std::string> names;
  for (const RegionSummary& region : at_most(most, summary.regions)) names.push_back(region.name);
  const auto labels = short_names(names);
  const auto if_any = [](int64_t ns) { return ns > 0 ? time_cell(ns) : Text(); };
  for (const RegionSummary& region : at_most(most, summary.regions)) {
    table.rows.push_back(
        {standing_for(region.name, code_text(labels.at(region.name))),
         number_cell(region.count, format_count), time_cell(region.wall_ns),
         time_cell(region.exclusive_wall_ns), time_cell(region.gpu.kernel_ns),
         if_any(region.gpu.copy_ns), share_cell(region.gpu.kernel_ns, region.exclusive_wall_ns),
         region.gpu.copy_ns > 0 ? share_cell(region.gpu.copy_ns, region.exclusive_wall_ns)
                                : Text()});
  }
  table.rows.push_back({"(in no region)", "", "", "", time_cell(summary.unranged.kernel_ns),
                        if_any(summary.unranged.copy_ns), "", ""});
  table.totals = 1;
  Document document{
      Heading{3, fmt::format("{} by {}, covering {} of the time",
                             count_of(summary.regions.size(), "region"),
                             name_of(summary.attribution.value_or(Attribution::Overlap)),
                             format_percent(summary.region_coverage.value_or(0)))},
      without_empty_columns(std::move(table))};
  if (summary.regions.size() > most)
    document.emplace_back(Paragraph{
        "`--group-regions` joins ranges that differ only by a number, and `--top 0` shows all."});
  return document;
}

}  // namespace

Document advice_document(const std::vector<Advice>& advice) {
  Document document;
  for (const auto& [id, severity, text] : advice) {
    const size_t end = text.find('\n');
    document.emplace_back(
        Paragraph{fmt::format("{} ({}): {}", severity == Severity::Warning ? "⚠️ Warning" : "Note",
                              id, text.substr(0, end))});
    if (end != std::string::npos) document.emplace_back(CodeBlock{text.substr(end + 1)});
  }
  return document;
}

Document summary_document(const Summary& summary, size_t most) {
  if (summary.kernels.empty() && !summary.rows.empty()) return result_table(summary, most);
  Document document{Heading{2, fmt::format("{} dispatches of {}",
                                           format_count(static_cast<double>(summary.dispatches)),
                                           count_of(summary.kernels.size(), "kernel"))},
                    overview(summary)};
  append(document, kernel_tables(summary, most));
  append(document, device_table(summary));
  append(document, result_table(summary, most));
  append(document, region_table(summary, most));
  append(document, advice_document(summary.advice));
  return document;
}

}  // namespace kernelgate
