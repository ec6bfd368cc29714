#pragma once

// For `profiling: auto`: what a profiled execution says about the metrics without the profiler.

#include "gate/rules.h"
#include "model/run.h"

namespace kernelgate {

/// Whether the baseline shows that the profiler drowns none of the workload's metrics.
bool can_estimate_rates(const Workload& workload, const Baseline* baseline, const Rules& rules);

/// A sample with the metrics that the execution would have had without the profiler, whose cost is
/// taken to be what it was in the baseline. Nothing if the execution lacks a metric.
std::optional<Sample> estimated_rates(const Workload& workload, const Baseline& baseline,
                                      const Sample& profiled);

}  // namespace kernelgate
