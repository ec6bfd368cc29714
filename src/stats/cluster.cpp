#include "stats/cluster.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "stats/descriptive.h"
#include "stats/estimate.h"

namespace kernelgate {
namespace {

/// The lower part of a normal sample has about 0.6 of the sample's deviation, so five such
/// deviations are about three sigmas.
constexpr double kDeviationsInCluster = 5;
/// With at least this many costs, a single cost far below most others is an outlier rather than the
/// level.
constexpr size_t kFewestForOutliers = 10;

Cluster lowest_cluster(std::span<const double> sorted, double reach, size_t count) {
  for (size_t kept = 1;; ++kept) {
    const auto members = sorted.first(kept);
    Cluster cluster{.mean = mean(members),
                    .deviation = deviation(members),
                    .lowest = members.front(),
                    .highest = members.back(),
                    .kept = kept,
                    .count = count};
    const double furthest = std::max(reach, kDeviationsInCluster * cluster.deviation);
    if (kept < sorted.size() && sorted[kept] - cluster.mean <= furthest) continue;
    if (kept < kFewestForOutliers) return cluster;
    // With enough costs, the mean and the deviation come from the trimmed middle, so that heavy
    // tails do not inflate them.
    const Estimate middle = trimmed_mean(members);
    cluster.mean = middle.value;
    cluster.deviation = std::min(cluster.deviation, middle.error * std::sqrt(kept));
    return cluster;
  }
}

}  // namespace

Cluster fastest_cluster(std::span<const double> costs, double reach) {
  std::vector sorted(costs.begin(), costs.end());
  std::ranges::sort(sorted);
  const Cluster cluster = lowest_cluster(sorted, reach, sorted.size());
  if (cluster.kept > 1 || sorted.size() < kFewestForOutliers) return cluster;
  const Cluster rest = lowest_cluster(std::span(sorted).subspan(1), reach, sorted.size());
  return rest.holds_most() ? rest : cluster;
}

}  // namespace kernelgate
