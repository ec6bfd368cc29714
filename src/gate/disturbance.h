#pragma once

// What counts as a disturbed execution, for checks, baselines and the history alike.

#include <span>

#include "model/sample.h"
#include "stats/cluster.h"

namespace kernelgate {

/// Fewer executions than this cannot show which of them were disturbed.
inline constexpr size_t kFewestForCluster = 3;

/// How far above a cluster a cost may lie and still belong to it, for a tolerance of `limit`.
constexpr double cluster_reach(double limit) {
  return 1.5 * limit;
}

/// The log costs of the undisturbed executions: the fastest cluster, since a disturbance only ever
/// adds time. If that cluster is a small minority, the costs are merely noisy and all of them
/// count.
Cluster undisturbed(std::span<const double> costs, double limit);

/// Whether other processes were using the GPU when the execution started.
bool gpu_was_busy(const Sample& sample);

/// Whether so many executions are disturbed that the others cannot be trusted either.
constexpr bool too_disturbed(std::ptrdiff_t disturbed, std::ptrdiff_t all) {
  return disturbed > 0 && 2 * disturbed >= all;
}

}  // namespace kernelgate
