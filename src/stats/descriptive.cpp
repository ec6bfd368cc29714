#include "stats/descriptive.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace kernelgate {

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double deviation(std::span<const double> values) {
  if (values.size() < 2) return 0;
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

double quantile(std::span<const double> values, double fraction) {
  std::vector sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  const double position = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(position);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   position - std::floor(position));
}

double median(std::span<const double> values) {
  return quantile(values, 0.5);
}

double robust_deviation(std::span<const double> values) {
  constexpr double kNormalScale = 1.4826;
  const double centre = median(values);
  std::vector distances(values.begin(), values.end());
  for (double& value : distances) value = std::abs(value - centre);
  return kNormalScale * median(distances);
}

}  // namespace kernelgate
