#pragma once

#include <span>

namespace kernelgate {

/// The undisturbed part of some costs, given that a disturbance can only raise a cost.
struct Cluster {
  double mean = 0;
  double deviation = 0;
  double lowest = 0;
  double highest = 0;
  size_t kept = 0;
  size_t count = 0;

  [[nodiscard]] bool holds(double cost) const { return lowest <= cost && cost <= highest; }
  [[nodiscard]] bool holds_most() const { return 2 * kept > count; }
};

/// Grows a cluster from the lowest cost upward, while the next cost is within `reach` of the
/// cluster's mean or fits the cluster's spread. Needs at least one cost.
Cluster fastest_cluster(std::span<const double> costs, double reach);

}  // namespace kernelgate
