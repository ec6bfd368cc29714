#include "analysis/kernels.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "model/kernel_name.h"
#include "util/parallel.h"

namespace kernelgate {
namespace {

constexpr double kNsPerSecond = 1e9;
using Durations = std::span<int64_t>;

/// Needs at least one duration, and reorders the durations.
Timing timing_of(Durations durations) {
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

/// Adds a row of a stats file to a kernel's timing. The median of the sum is unknown.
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
    if (!kernel.timing.calls_per_s || !kernel_matches(entry.kernel, kernel.name)) continue;
    if (entry.flops) kernel.tflops = *entry.flops * *kernel.timing.calls_per_s / 1e12;
    if (entry.bytes) kernel.gb_per_s = *entry.bytes * *kernel.timing.calls_per_s / 1e9;
  }
}

/// The selected dispatches of one variant.
struct Tally {
  size_t calls = 0;
  int64_t ns = 0;
  size_t next = 0;  ///< The index at which the variant's next duration is stored.
};

/// The variants of one kernel, by launch shape. The variants' durations are stored next to each
/// other in this order.
using Shapes = std::map<Launch, std::vector<size_t>>;

KernelSummary kernel_of(const Shapes& shapes, const Trace& trace, const std::vector<Tally>& tallies,
                        Durations all) {
  const auto durations = [&](size_t first, size_t last) {
    const size_t from = tallies[first].next - tallies[first].calls;
    return all.subspan(from, tallies[last].next - from);
  };
  KernelSummary kernel{.rank_ns = std::vector<int64_t>(trace.devices.size())};
  for (const auto& [launch, variants] : shapes) {
    kernel.shapes.push_back({launch, timing_of(durations(variants.front(), variants.back()))});
    kernel.resources = peak(kernel.resources, launch.resources);
    for (const size_t variant : variants)
      kernel.rank_ns[trace.variants[variant].device] += tallies[variant].ns;
  }
  kernel.timing =
      shapes.size() == 1
          ? kernel.shapes[0].timing
          : timing_of(durations(shapes.begin()->second.front(), shapes.rbegin()->second.back()));
  std::ranges::stable_sort(kernel.shapes, std::greater(),
                           [](const ShapeSummary& shape) { return shape.timing.total_ns; });
  return kernel;
}

std::map<std::string_view, KernelSummary> dispatched_kernels(const Trace& trace,
                                                             const Selection& selection) {
  std::vector<Tally> tallies(trace.variants.size());
  for_each_selected(trace, selection, [&](const Dispatch& dispatch) {
    ++tallies[dispatch.variant].calls;
    tallies[dispatch.variant].ns += dispatch.time.length();
  });
  std::map<std::string_view, Shapes> kernels;
  for (size_t i = 0; i < tallies.size(); ++i) {
    if (tallies[i].calls > 0)
      kernels[trace.names[trace.variants[i].name]][trace.variants[i].launch].push_back(i);
  }
  std::map<std::string_view, KernelSummary> by_name;
  std::vector<std::pair<const Shapes*, KernelSummary*>> tasks;
  size_t count = 0;
  for (const auto& [name, shapes] : kernels) {
    tasks.emplace_back(&shapes, &by_name[name]);
    for (const auto& [launch, variants] : shapes) {
      for (const size_t variant : variants)
        tallies[variant].next = std::exchange(count, count + tallies[variant].calls);
    }
  }
  FlatVector<int64_t> durations(count);
  for_each_selected(trace, selection, [&](const Dispatch& dispatch) {
    durations[tallies[dispatch.variant].next++] = dispatch.time.length();
  });
  for_each_index(tasks.size(), [&](size_t i) {
    *tasks[i].second = kernel_of(*tasks[i].first, trace, tallies, durations);
  });
  return by_name;
}

}  // namespace

std::vector<KernelSummary> summarize_kernels(const Trace& trace, const Selection& selection,
                                             std::span<const KernelWork> work) {
  auto by_name = dispatched_kernels(trace, selection);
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
