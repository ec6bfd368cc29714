#include "gate/disturbance.h"

#include <cmath>

namespace kernelgate {

Cluster undisturbed(std::span<const double> costs, double limit) {
  const Cluster fastest = fastest_cluster(costs, cluster_reach(limit));
  const bool is_fluke = fastest.kept < kFewestForCluster && costs.size() >= 2 * kFewestForCluster;
  return is_fluke ? fastest_cluster(costs, INFINITY) : fastest;
}

bool gpu_was_busy(const Sample& sample) {
  return sample.machine && sample.machine->busy;
}

}  // namespace kernelgate
