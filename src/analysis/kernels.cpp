#include "analysis/kernels.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "util/text.h"

namespace kernelgate {
namespace {

constexpr double kNsPerSecond = 1e9;
using Durations = std::vector<int64_t>;

/// Reorders the durations, of which there must be at least one.
Timing timing_of(Durations& durations) {
  Timing timing{.calls = std::ssize(durations)};
  for (const int64_t ns : durations) timing.total_ns += ns;
  const auto calls = static_cast<double>(timing.calls);
  timing.mean_ns = static_cast<double>(timing.total_ns) / calls;
  double squares = 0;
  for (const int64_t ns : durations)
    squares += std::pow(static_cast<double>(ns) - timing.mean_ns, 2);
  timing.stddev_ns = calls > 1 ? std::sqrt(squares / (calls - 1)) : 0;
  const auto [shortest, longest] = std::ranges::minmax(durations);
  timing.min_ns = shortest;
  timing.max_ns = longest;

  const auto upper = durations.begin() + timing.calls / 2;
  std::ranges::nth_element(durations, upper);
  const int64_t lower =
      timing.calls % 2 == 1 ? *upper : *std::max_element(durations.begin(), upper);
  timing.median_ns = static_cast<double>(lower + *upper) / 2;
  return timing;
}

/// Adds a stats row, which leaves the median unknown.
Timing with_totals(const Timing& known, const KernelTotals& row) {
  const auto row_calls = static_cast<double>(row.calls);
  Timing sum{.calls = row.calls,
             .total_ns = row.total_ns,
             .mean_ns = static_cast<double>(row.total_ns) / row_calls,
             .min_ns = row.min_ns,
             .max_ns = row.max_ns,
             .stddev_ns = row.stddev_ns};
  if (known.calls == 0) return sum;
  const auto known_calls = static_cast<double>(known.calls);
  const double calls = known_calls + row_calls;
  sum.stddev_ns.reset();
  if (known.stddev_ns && row.stddev_ns) {
    const double between =
        std::pow(known.mean_ns - sum.mean_ns, 2) * known_calls * row_calls / calls;
    const double within = std::pow(*known.stddev_ns, 2) * (known_calls - 1) +
                          std::pow(*row.stddev_ns, 2) * (row_calls - 1);
    sum.stddev_ns = std::sqrt((between + within) / (calls - 1));
  }
  sum.calls += known.calls;
  sum.total_ns += known.total_ns;
  sum.mean_ns = static_cast<double>(sum.total_ns) / calls;
  sum.min_ns = std::min(known.min_ns, row.min_ns);
  sum.max_ns = known.max_ns && row.max_ns ? std::max(known.max_ns, row.max_ns) : std::nullopt;
  return sum;
}

double work_items(const ShapeSummary& shape) {
  const auto [x, y, z] = shape.launch.grid;
  return static_cast<double>(shape.timing.calls) * x * y * z;
}

void add_rates(Timing& timing, double items, int64_t all_ns) {
  if (timing.total_ns == 0) return;
  const auto ns = static_cast<double>(timing.total_ns);
  timing.share = ns / static_cast<double>(all_ns);
  timing.calls_per_s = static_cast<double>(timing.calls) / ns * kNsPerSecond;
  if (items > 0) timing.work_items_per_s = items / ns * kNsPerSecond;
}

void add_rates(KernelSummary& kernel, int64_t all_ns, std::span<const KernelWork> work) {
  double items = 0;
  for (ShapeSummary& shape : kernel.shapes) {
    add_rates(shape.timing, work_items(shape), all_ns);
    items += work_items(shape);
  }
  // Processes known only by their totals add time, but no work-items.
  add_rates(kernel.timing, kernel.timing.median_ns ? items : 0, all_ns);
  for (const KernelWork& entry : work) {
    if (!kernel.timing.calls_per_s || !glob_matches(entry.kernel, kernel.name)) continue;
    if (entry.flops) kernel.tflops = *entry.flops * *kernel.timing.calls_per_s / 1e12;
    if (entry.bytes) kernel.gb_per_s = *entry.bytes * *kernel.timing.calls_per_s / 1e9;
  }
}

KernelSummary kernel_of(std::map<Launch, Durations>& shapes) {
  KernelSummary kernel;
  Durations all;
  for (auto& [launch, durations] : shapes) {
    kernel.shapes.push_back({launch, timing_of(durations)});
    kernel.resources = peak(kernel.resources, launch.resources);
    if (shapes.size() > 1) all.insert(all.end(), durations.begin(), durations.end());
  }
  kernel.timing = shapes.size() > 1 ? timing_of(all) : kernel.shapes[0].timing;
  std::ranges::stable_sort(kernel.shapes, std::greater(),
                           [](const ShapeSummary& shape) { return shape.timing.total_ns; });
  return kernel;
}

}  // namespace

std::vector<KernelSummary> summarize_kernels(const Trace& trace, const Selection& selection,
                                             std::span<const KernelWork> work) {
  std::map<std::string_view, std::map<Launch, Durations>> durations;
  std::vector<Durations*> of_variant(trace.variants.size());
  for (size_t p = 0; p < trace.processes.size(); ++p) {
    const auto& dispatches = trace.processes[p].dispatches;
    for (size_t i = 0; i < dispatches.size(); ++i) {
      if (!selection.processes[p].dispatches[i]) continue;
      const Variant& variant = trace.variants[dispatches[i].variant];
      Durations*& list = of_variant[dispatches[i].variant];
      if (list == nullptr) list = &durations[trace.names[variant.name]][variant.launch];
      list->push_back(dispatches[i].time.length());
    }
  }

  std::map<std::string_view, KernelSummary> by_name;
  for (auto& [name, shapes] : durations) by_name[name] = kernel_of(shapes);
  for (const KernelTotals& row : trace.totals) {
    Timing& timing = by_name[trace.names[row.name]].timing;
    timing = with_totals(timing, row);
  }

  int64_t all_ns = 0;
  for (const auto& [name, kernel] : by_name) all_ns += kernel.timing.total_ns;
  std::vector<KernelSummary> kernels;
  for (auto& [name, kernel] : by_name) {
    kernel.name = name;
    add_rates(kernel, all_ns, work);
    kernels.push_back(std::move(kernel));
  }
  std::ranges::stable_sort(kernels, std::greater(),
                           [](const KernelSummary& kernel) { return kernel.timing.total_ns; });
  return kernels;
}

}  // namespace kernelgate
