#include "gate/check/estimated_rates.h"

#include <algorithm>

namespace kernelgate {
namespace {

/// A metric's value as a time, or back, so that the profiler's cost can be subtracted.
double as_time(double value, const Metric& metric) {
  return metric.better == Better::Higher ? 1 / value : value;
}

}  // namespace

bool can_estimate_rates(const Workload& workload, const Baseline* baseline, const Rules& rules) {
  // A profiler that costs more makes the GPU wait, which hides a slowdown instead of adding to it.
  constexpr double kMostOverhead = 0.25;
  constexpr double kMostExtraNoise = 2;
  const auto is_clear = [&](const Metric& metric) {
    const Sample& typical = baseline->typical;
    if (!typical.metrics.contains(metric.name) || !typical.profiled_metrics.contains(metric.name))
      return false;
    const Tolerance tolerance = rules.for_metric(metric.name);
    const double stretch = as_time(typical.profiled_metrics.at(metric.name), metric) /
                           as_time(typical.metrics.at(metric.name), metric);
    return tolerance.ignore ||
           (stretch <= 1 + kMostOverhead &&
            stretch * baseline->profiled_noise.at(metric.name) <=
                std::max(tolerance.slowdown / 3,
                         kMostExtraNoise * baseline->metric_noise.at(metric.name)));
  };
  return workload.profiling == Profiling::Auto && timing_purposes(workload).size() > 1 &&
         baseline != nullptr && !workload.metrics.empty() && !rules.asks_for(kHostMemory) &&
         !rules.asks_for(kGpuMemory) && baseline->metrics.size() == workload.metrics.size() &&
         std::ranges::all_of(workload.metrics, is_clear);
}

std::optional<Sample> estimated_rates(const Workload& workload, const Baseline& baseline,
                                      const Sample& profiled) {
  Sample sample{.machine = profiled.machine};
  sample.estimated = true;
  for (const Metric& metric : workload.metrics) {
    if (!profiled.profiled_metrics.contains(metric.name)) return std::nullopt;
    const auto time_in = [&](const auto& values) {
      return as_time(values.at(metric.name), metric);
    };
    const double time = time_in(profiled.profiled_metrics) -
                        time_in(baseline.typical.profiled_metrics) +
                        time_in(baseline.typical.metrics);
    if (time <= 0) return std::nullopt;
    sample.metrics[metric.name] = as_time(time, metric);
  }
  return sample;
}

}  // namespace kernelgate
