#include "stats/estimate.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <limits>
#include <vector>

#include "stats/descriptive.h"

namespace kernelgate {

double Estimate::margin(double risk) const {
  namespace policies = boost::math::policies;
  using Fast = policies::policy<policies::promote_double<false>, policies::digits10<6>>;
  if (freedom <= 0) return std::numeric_limits<double>::infinity();
  return -error *
         boost::math::quantile(boost::math::students_t_distribution<double, Fast>(freedom), risk);
}

Estimate trimmed_mean(std::span<const double> values) {
  std::vector sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  const size_t cut = sorted.size() / 5;
  const auto middle = std::span(sorted).subspan(cut, sorted.size() - 2 * cut);
  const auto count = static_cast<double>(sorted.size());
  const auto kept = static_cast<double>(middle.size());
  if (kept < 2) return {mean(middle)};
  for (double& value : sorted) value = std::clamp(value, middle.front(), middle.back());
  return {mean(middle), deviation(sorted) * std::sqrt((count - 1) / (kept * (kept - 1))), kept - 1};
}

}  // namespace kernelgate
