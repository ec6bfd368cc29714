#include "stats/cluster.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "stats/descriptive.h"
#include "stats/estimate.h"

namespace kernelgate {
namespace {

/// The lower part of a normal sample has about 0.6 of its deviation, so this is about three sigmas.
constexpr double kDeviationsInKeeping = 5;
/// From this many costs on, one that is far below most others is a fluke rather than the level.
constexpr size_t kEnoughToDoubtOne = 10;

/// With enough costs, the figures come from their middle, so that heavy tails don't inflate them.
Level steadied(Level level, std::span<const double> cluster) {
  if (level.kept < kEnoughToDoubtOne) return level;
  const Estimate middle = trimmed_mean(cluster);
  level.mean = middle.value;
  level.deviation = std::min(level.deviation, middle.error * std::sqrt(level.kept));
  return level;
}

Level lowest_cluster(std::span<const double> sorted, double reach, size_t count) {
  for (size_t kept = 1;; ++kept) {
    const auto cluster = sorted.first(kept);
    const Level level{mean(cluster), deviation(cluster), cluster.front(), cluster.back(), kept,
                      count};
    if (kept == sorted.size() ||
        sorted[kept] - level.mean > std::max(reach, kDeviationsInKeeping * level.deviation))
      return steadied(level, cluster);
  }
}

}  // namespace

Level settle(std::span<const double> costs, double reach) {
  std::vector sorted(costs.begin(), costs.end());
  std::ranges::sort(sorted);
  const Level level = lowest_cluster(sorted, reach, sorted.size());
  if (level.kept > 1 || sorted.size() < kEnoughToDoubtOne) return level;
  const Level rest = lowest_cluster(std::span(sorted).subspan(1), reach, sorted.size());
  return rest.holds_most() ? rest : level;
}

}  // namespace kernelgate
