#include "gate/verdict/lost_rows.h"

#include <algorithm>

#include "gate/decide/quantity.h"

namespace kernelgate {

std::vector<LostRow> lost_rows(const std::vector<Metric>& due, std::span<const Sample> base,
                               std::span<const Sample> now, const Rules& rules) {
  std::vector<LostRow> lost;
  const auto has_figures = [](const Sample& sample) {
    return !sample.metrics.empty() || !sample.rows.empty();
  };
  if (std::ranges::none_of(now, has_figures)) return lost;
  const auto& losses = now.back().losses;
  for (const Metric& metric : due) {
    if (!metric_costs(metric, now).empty() || metric_costs(metric, base).empty() ||
        rules.for_metric(metric.name).ignore)
      continue;
    lost.push_back({metric});
    if (losses.contains(metric.name)) lost.back().loss = losses.at(metric.name);
  }
  return lost;
}

}  // namespace kernelgate
